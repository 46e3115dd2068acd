// test-options: -Xmx32m -Xbatch
// test-skip: collect
/** Deoptimisation that has no memory for an object that was optimised away once left a synchronized block locked. */
public class DeoptWithoutMemory {
    record Pair(long first, long second) {}

    static final Object OUTER = new Object(), INNER = new Object();
    static Object escaped;
    static Object[] ballast;

    static long sum(int value, boolean escapes) {
        synchronized (OUTER) {
            synchronized (INNER) {
                Pair pair = new Pair(value, 1);
                if (escapes) escaped = pair;
                return pair.first() + pair.second();
            }
        }
    }

    static long warmUp() {
        long total = 0;
        for (int i = 0; i < 30_000; i++) total += sum(i, false);
        return total;
    }

    static void fillHeap() {
        for (int size = 1 << 16; size > 0; size /= 16) {
            try {
                while (true) {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                }
            } catch (OutOfMemoryError full) {
                // Smaller arrays may still fit.
            }
        }
    }

    public static void main(String[] args) {
        System.out.println(warmUp());
        fillHeap();
        try {
            sum(1, true);
        } catch (OutOfMemoryError expected) {
            // Whether a little room is left depends on the collector.
        }
        ballast = null;
        System.out.println(Thread.holdsLock(OUTER) + " " + Thread.holdsLock(INNER));
    }
}
