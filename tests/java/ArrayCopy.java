import java.util.Arrays;

/** What System.arraycopy copies, and what it says when it refuses. */
public class ArrayCopy {
    static void copy(Object source, int from, Object target, int to, int length) {
        try {
            System.arraycopy(source, from, target, to, length);
        } catch (NullPointerException e) {
            System.out.print("null: ");
        } catch (RuntimeException e) {
            System.out.print(e + ": ");
        }
        System.out.println(Arrays.deepToString(new Object[] {target}));
    }

    public static void main(String[] args) {
        int[] ints = {1, 2, 3, 4, 5};
        copy(ints, 0, ints, 1, 4);
        copy(ints, 2, ints, 0, 3);
        copy(ints, 5, ints, 5, 0);
        copy(new long[] {7, 8}, 1, new long[2], 0, 1);
        copy(new char[] {'a', 'b'}, 0, new char[] {'x', 'y', 'z'}, 1, 2);
        copy(null, 0, ints, 0, 0);
        copy(ints, 0, null, 0, 0);
        copy("text", 0, ints, 0, 0);
        copy(ints, 0, "text", 0, 0);
        copy(ints, 0, new float[1], -1, 0);
        copy(ints, 0, new Object[1], 0, 0);
        copy(new Object[1], 0, ints, 0, 0);
        for (Object array : new Object[] {new byte[3], new String[3]}) {
            copy(array, -1, array, -1, -1);
            copy(array, 0, array, -2, -1);
            copy(array, 0, array, 0, -1);
            copy(array, 4, array, 0, 0);
            copy(array, 0, array, 2, 2);
            copy(array, Integer.MAX_VALUE, array, 0, Integer.MAX_VALUE);
        }
        copy(new String[] {"a"}, 0, new Object[1], 0, 1);
        copy(new Object[] {"a", null, 3, "b"}, 0, new String[] {"w", "x", "y", "z"}, 0, 4);
        copy(new Integer[] {null, 1}, 0, new String[] {"x", "y"}, 0, 2);
        copy(new Object[] {ints, "a"}, 0, new int[2][], 0, 2);
    }
}
