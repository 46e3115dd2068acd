// test-options: -Xmx64m
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** Recovery from StackOverflowError and OutOfMemoryError. With -Xmx64m the heap is really filled; the output is the same. */
public class Exhaustion {
    static int entered, left;
    static final Object LOCK = new Object();
    static int plain(int n) { return plain(n + 1) + 1; }
    static void tail(int n) { tail(n + 1); }
    static void locked() { synchronized (LOCK) { entered++; try { locked(); } finally { left++; } } }
    static long wide(long a, long b, double c, double d, Object e, long f) { return wide(b, a + 1, d, c, e, f ^ a) + a + b + (long) (c * d) + f; }
    static int bounded(int n) { return n == 0 ? 0 : bounded(n - 1) + 1; }
    static class Loop { @Override public int hashCode() { return List.of(this).hashCode(); } }

    static boolean overflows(Runnable r) {
        try { r.run(); return false; } catch (StackOverflowError e) { return true; }
    }
    static void stack(String where) {
        int n = 0;
        for (int i = 0; i < 20; i++) {
            if (overflows(() -> plain(0))) n++;
            if (overflows(() -> tail(0))) n++;
            if (overflows(() -> wide(1, 2, 3, 4, LOCK, 5))) n++;
            if (overflows(Exhaustion::locked)) n++;
        }
        System.out.println(where + " overflows " + n + " balanced " + (entered == left) + " held " + Thread.holdsLock(LOCK) + " then " + bounded(1000));
    }
    static void exhaust() {
        long max = Runtime.getRuntime().maxMemory();
        if (max > 300 << 20) {
            long[] tooBig = new long[(int) Math.min(Integer.MAX_VALUE, max / 8 + 1024)];
            throw new AssertionError(tooBig.length);
        }
        List<long[]> keep = new ArrayList<>();
        while (true) keep.add(new long[4096]);
    }
    public static void main(String[] args) throws Exception {
        stack("main");
        Thread small = new Thread(null, () -> stack("small"), "small", 256 << 10);
        small.start();
        small.join();
        Thread big = new Thread(null, () -> System.out.println("big " + bounded(300_000)), "big", 128 << 20);
        big.start();
        big.join();
        List.of(1).hashCode(); // so that no class is first initialised at the end of the stack
        System.out.println("through the library " + overflows(() -> new Loop().hashCode()));
        try { plain(0); } catch (StackOverflowError e) {
            System.out.println(e.getMessage() + " " + e.getStackTrace().length + " " + e.getStackTrace()[5].getMethodName());
        }
        SoftReference<byte[]> soft = new SoftReference<>(new byte[1 << 20]);
        byte[] strong = soft.get();
        strong[9] = 9;
        for (int i = 0; i < 3; i++) {
            try { exhaust(); } catch (OutOfMemoryError e) { System.out.println("out of memory " + i); }
            long total = 0;
            for (int j = 0; j < 2000; j++) total += new byte[10_000 + j].length;
            System.out.println("recovered " + total + " " + (soft.get() == strong) + " " + strong[9]);
        }
        try { System.out.println(new byte[Integer.MAX_VALUE].length); } catch (OutOfMemoryError e) { System.out.println("array limit"); }
    }
}
