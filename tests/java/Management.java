import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** The platform beans, and a deadlock between a monitor and a ReentrantLock. */
public class Management {
    static void check(String name, boolean holds) {
        System.out.println(name + " " + holds);
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) Thread.yield();
    }

    public static void main(String[] arguments) throws Exception {
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        check("pid", runtime.getPid() == ProcessHandle.current().pid());
        check("start", runtime.getUptime() >= 0 && runtime.getStartTime() <= System.currentTimeMillis());
        check("arguments", runtime.getInputArguments() != null);
        check("processors", ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() == Runtime.getRuntime().availableProcessors());
        check("classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400);

        long before = collections();
        System.gc();
        check("collections", collections() > before);
        check("extended collectors", ManagementFactory.getGarbageCollectorMXBeans().stream().allMatch(bean -> {
            com.sun.management.GcInfo last = ((com.sun.management.GarbageCollectorMXBean) bean).getLastGcInfo();
            return last == null || last.getDuration() >= 0;
        }));
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        check("heap", heap.getUsed() > 0 && heap.getUsed() <= heap.getMax());
        check("other memory", ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0);
        check("pools", ManagementFactory.getMemoryPoolMXBeans().stream()
                .allMatch(pool -> pool.getMemoryManagerNames().length > 0 && pool.getPeakUsage().getUsed() >= 0));
        try {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption("NoSuchFlag");
        } catch (IllegalArgumentException expected) {
            System.out.println(expected.getMessage());
        }

        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        check("no deadlock", threads.findDeadlockedThreads() == null);
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        Thread first = Thread.ofPlatform().daemon().name("first").start(() -> { synchronized (monitor) { meet(both); lock.lock(); } });
        Thread second = Thread.ofPlatform().daemon().name("second").start(() -> { lock.lock(); meet(both); synchronized (monitor) { lock.unlock(); } });
        while (first.getState() != Thread.State.WAITING || second.getState() != Thread.State.BLOCKED || threads.findDeadlockedThreads() == null)
            Thread.yield();
        long[] ids = threads.findDeadlockedThreads();
        Arrays.sort(ids);
        for (ThreadInfo info : threads.getThreadInfo(ids, true, true))
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName() + " of "
                    + info.getLockOwnerName() + ", holding " + info.getLockedMonitors().length + " and "
                    + info.getLockedSynchronizers().length + ", in " + info.getStackTrace()[0].getClassName());
        check("monitors alone", threads.findMonitorDeadlockedThreads() == null);
        check("depth", threads.getThreadInfo(first.threadId(), 2).getStackTrace().length == 2);
        check("unknown thread", threads.getThreadInfo(1L << 40) == null && threads.getThreadCpuTime(1L << 40) == -1);
        check("dump", Arrays.stream(threads.dumpAllThreads(true, true)).anyMatch(info -> info.getThreadName().equals("main")));
        check("counts", threads.getDaemonThreadCount() >= 2 && threads.getPeakThreadCount() >= threads.getThreadCount()
                && threads.getAllThreadIds().length >= 3);
        check("times", threads.getCurrentThreadCpuTime() > 0 && threads.getThreadCpuTime(first.threadId()) > 0
                && threads.getThreadUserTime(first.threadId()) >= 0);
    }
}
