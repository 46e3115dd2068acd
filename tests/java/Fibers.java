import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Many virtual threads on few OS threads: deadlines, monitors, collections and class initialisation. */
public class Fibers {
    static final Object LOCK = new Object();
    static final AtomicInteger faults = new AtomicInteger();
    static volatile Object sink;
    static int turn;

    interface Task { void run(int number) throws Exception; }

    static List<Thread> start(int count, Task task) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int number = i;
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    task.run(number);
                } catch (Exception e) {
                    faults.incrementAndGet();
                }
            }));
        }
        return threads;
    }

    static void finish(String what, List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
        System.out.println(what + ": " + faults + " faults");
    }

    static void check(boolean condition) {
        if (!condition) faults.incrementAndGet();
    }

    static class Slow {
        static final int VALUE;
        static {
            LockSupport.parkNanos(5_000_000);
            VALUE = 42;
        }
    }

    public static void main(String[] args) throws Exception {
        int many = 3000;
        CountDownLatch arrived = new CountDownLatch(many), go = new CountDownLatch(1);
        List<Thread> parked = start(many, number -> {
            int[] mine = {number};
            arrived.countDown();
            go.await();
            check(mine[0] == number);
        });
        arrived.await();
        System.out.println("they share OS threads " + (new File("/proc/self/task").list().length < many / 2));
        for (int i = 0; i < 3000; i++) sink = new byte[50_000];
        System.gc();
        go.countDown();
        finish("parked through collections", parked);

        List<Thread> sleepers = start(600, number -> {
            long start = System.nanoTime(), milliseconds = number % 3 == 0 ? Long.MAX_VALUE : number * 7 % 30;
            try {
                Thread.sleep(number % 6 == 0 ? 1_000_000 + number : milliseconds);
                check(System.nanoTime() - start >= milliseconds * 1_000_000);
            } catch (InterruptedException e) {
                check(number % 3 == 0);
            }
        });
        for (int i = 0; i < sleepers.size(); i += 3) sleepers.get(i).interrupt();
        finish("no sleep ends early", sleepers);

        finish("turns", start(60, number -> {
            synchronized (LOCK) {
                while (turn != 59 - number) LOCK.wait(number % 2 * 3);
                Thread.sleep(0, 1000);
                check(turn++ == 59 - number && Thread.holdsLock(LOCK));
                LOCK.notifyAll();
            }
        }));

        finish("initialisation", start(20, number -> check(Slow.VALUE == 42)));
    }
}
