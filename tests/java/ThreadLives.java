// test-javac: -XDignore.symbol.file
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Signal;

/** Service threads, signals, locks that meet hashes and collections, and locks at the end of the stack. */
public class ThreadLives {
    static final ReentrantLock LOCK = new ReentrantLock();
    static int taken, total;

    static void lockDeeper() {
        LOCK.lock();
        taken++;
        lockDeeper();
    }

    static void locksAtTheEndOfTheStack() {
        LOCK.lock();
        LOCK.unlock();
        try {
            lockDeeper();
        } catch (StackOverflowError e) {
            int unrecorded = LOCK.getHoldCount() - taken;
            System.out.println("the lock is whole " + (LOCK.isHeldByCurrentThread() && unrecorded <= 1));
        }
    }

    static void hashesSurviveLocks() throws InterruptedException {
        Object object = new Object();
        int hash;
        synchronized (object) {
            hash = object.hashCode();
            System.gc();
            object.wait(1);
        }
        System.gc();
        synchronized (object) {
            System.out.println("same hash " + (object.hashCode() == hash));
        }
        System.out.println("released " + !Thread.holdsLock(object));
    }

    static void manyShortThreads() throws InterruptedException {
        for (int i = 0; i < 300; i++) {
            Thread thread = new Thread(null, () -> total++, "short", i % 3 * 300_000);
            thread.start();
            thread.join();
            LockSupport.unpark(thread);
            thread.interrupt();
        }
        System.out.println("ran " + total);
    }

    public static void main(String[] args) throws Exception {
        TreeSet<String> services = new TreeSet<>();
        for (Thread thread : Thread.getAllStackTraces().keySet())
            if (thread.getName().matches("main|Finalizer|Reference Handler"))
                services.add(thread.getName() + " " + thread.isAlive() + " " + thread.isDaemon());
        System.out.println(services);

        CountDownLatch handled = new CountDownLatch(1);
        Signal signal = new Signal("USR1");
        System.out.println(Signal.handle(signal, caught -> handled.countDown()));
        Signal.raise(signal);
        handled.await();
        try {
            Signal.handle(new Signal("QUIT"), caught -> { });
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }

        hashesSurviveLocks();
        manyShortThreads();
        locksAtTheEndOfTheStack();
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        LockSupport.parkNanos(1000);

        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("main is " + main.getState());
        }).start();
    }
}
