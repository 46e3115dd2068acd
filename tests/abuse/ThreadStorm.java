import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Usage: ThreadStorm THREADS TURNS. The threads contend for locks, allocate and load classes, while new overrides and
 * new call site targets invalidate the code that they are running. Every third is a virtual thread.
 */
public class ThreadStorm {
    public static class Base {
        public int a() { return 0; }
        public int b() { return 0; }
        public int c() { return 0; }
        public int d() { return 0; }
    }
    record Node(int value, Node next) {}

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle GENERATION = SITE.dynamicInvoker();
    static final Object[] MONITORS = {new Object(), new Object(), new Object()};
    static final long[] COUNTS = new long[MONITORS.length];
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Map<Integer, Node> SHARED = new ConcurrentHashMap<>();
    static volatile int published;
    static long locked;

    static void check(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    static void turn(int id, int turn, Base base, int expected) throws Throwable {
        int atLeast = published;
        check((int) GENERATION.invokeExact() >= atLeast, "an old call site target ran");
        check(base.a() + base.b() + base.c() + base.d() == expected, "an overridden method ran");
        Node list = null;
        for (int i = 1; i <= 20; i++) list = new Node(i, list);
        int sum = 0;
        for (Node node = Objects.requireNonNullElse(SHARED.put((id + turn) & 4095, list), list); node != null; node = node.next()) sum += node.value();
        check(sum == 210, "a list was damaged");
        int which = turn % MONITORS.length;
        synchronized (MONITORS[which]) {
            COUNTS[which]++;
            if (turn % 500 == 0) MONITORS[which].wait(1);
        }
        LOCK.lock();
        try { locked++; } finally { LOCK.unlock(); }
    }

    static void work(int id, int turns) throws Throwable {
        Base base = new Base();
        int expected = 0;
        for (int turn = 0; turn < turns; turn++) {
            // Each method gets its first override at another time.
            if (turn == (id % 4 + 1) * turns / 5) base = Subclasses.overriding(Base.class, "abcd".substring(id % 4, id % 4 + 1), expected = id + 1);
            turn(id, turn, base, expected);
        }
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]), turns = Integer.parseInt(arguments[1]);
        AtomicReference<Throwable> failure = new AtomicReference<>();
        CountDownLatch ready = new CountDownLatch(count), done = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            int id = i;
            (i % 3 == 2 ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
                try {
                    ready.countDown();
                    ready.await();
                    work(id, turns);
                } catch (Throwable thrown) {
                    failure.compareAndSet(null, thrown);
                } finally {
                    done.countDown();
                }
            });
        }
        for (int generation = 1; !done.await(20, TimeUnit.MILLISECONDS); generation++) {
            SITE.setTarget(MethodHandles.constant(int.class, generation));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
            published = generation;
            if (generation % 20 == 0) System.gc();
            if (generation % 30 == 0) Thread.getAllStackTraces();
        }
        if (failure.get() != null) throw new AssertionError(failure.get());
        check(Arrays.stream(COUNTS).sum() == (long) count * turns && locked == (long) count * turns, "a lock let two threads in");
        System.out.println(count + " threads took " + turns + " turns each");
    }
}
