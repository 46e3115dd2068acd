// test-options: -Xbatch -XX:Tier4InvocationThreshold=300
import java.util.*;
import java.util.function.*;

/** What the optimiser removes or moves must be back in place when a rare path finally needs it. */
public class OptimizedAway {
    static final int WARM = 6000;
    static Object kept;

    static class Node {
        int value;
        Object next;
        Node(int value, Object next) { this.value = value; this.next = next; }
        synchronized String outer(boolean rare) { return inner(rare) + Thread.holdsLock(this); }
        synchronized String inner(boolean rare) {
            if (rare)
                throw new IllegalStateException("held " + Thread.holdsLock(this));
            return "";
        }
    }

    static String sharedPart(int n, boolean rare) {
        Node part = new Node(n, null), first = new Node(1, part), second = new Node(2, part);
        byte[] small = {(byte) n, (byte) (n + 200)};
        part.value += small[1];
        return rare ? (first.next == second.next) + " " + ((Node) first.next).value + Arrays.toString(small) : "";
    }

    static String lockedTwice(int n, boolean rare) {
        Node lock = new Node(n, null);
        String inside = "";
        synchronized (lock) {
            synchronized (lock) {
                if (rare)
                    kept = lock;
            }
            if (rare)
                inside = " " + Thread.holdsLock(kept);
        }
        return rare ? Thread.holdsLock(kept) + inside : "";
    }

    static String stillTheSame(int n, boolean rare) {
        Node first = new Node(0, null), current = first;
        for (int i = 0; i < n % 3; i++)
            current = new Node(current.value + 1, null);
        current.value += 10;
        return rare ? (current == first) + " " + first.value : "";
    }

    static String cachedBox(int n, boolean rare) {
        Long sum = 0L;
        for (int i = 0; i <= n % 4; i++)
            sum += i;
        return rare ? sum + " " + (sum == Long.valueOf(sum.longValue())) : "";
    }

    static final Node SHARED = new Node(0, null);

    static String nestedLock(int n, boolean rare) {
        try {
            return SHARED.outer(rare);
        } catch (IllegalStateException e) {
            return e.getMessage() + " " + Thread.holdsLock(SHARED);
        }
    }

    static void upTo(int[] values, int first, int last, int offset) {
        for (int i = first; i <= last; i += 3)
            values[i - offset]++;
    }

    static void downTo(int[] values, int first, int last, int offset) {
        for (int i = first; i >= last; i--)
            values[2 * i + offset]++;
    }

    interface Loop { void run(int[] values, int first, int last, int offset); }

    static void loop(Loop loop, int[] usual, int[]... rare) {
        int[] values = new int[32];
        for (int[] bounds : rare) {
            for (int turn = 0; turn < WARM / 10; turn++)
                loop.run(values, usual[0], usual[1], usual[2]);
            Arrays.fill(values, 0);
            try {
                loop.run(bounds.length > 3 ? null : values, bounds[0], bounds[1], bounds[2]);
            } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
                System.out.print(e.getClass().getSimpleName() + " ");
            }
            System.out.println(Arrays.toString(values));
        }
    }

    static void object(BiFunction<Integer, Boolean, String> test) {
        for (int turn = 0; turn < WARM; turn++)
            test.apply(turn, false);
        for (int turn = 0; turn < 3; turn++)
            System.out.println(test.apply(turn, true));
    }

    public static void main(String[] args) {
        object(OptimizedAway::sharedPart);
        object(OptimizedAway::lockedTwice);
        object(OptimizedAway::stillTheSame);
        object(OptimizedAway::cachedBox);
        object(OptimizedAway::nestedLock);
        int max = Integer.MAX_VALUE, min = Integer.MIN_VALUE;
        // The counter overflows while each index so far is in range; then a loop that is never entered, and plain misses.
        loop(OptimizedAway::upTo, new int[] {0, 31, 0}, new int[] {0, 32, 0}, new int[] {max - 20, max, max - 20}, new int[] {5, 4, 0, 0}, new int[] {0, 40, 0});
        loop(OptimizedAway::downTo, new int[] {15, 0, 1}, new int[] {15, -1, 1}, new int[] {min + 5, min, 0}, new int[] {16, 0, 0});
    }
}
