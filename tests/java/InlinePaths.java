// test-options: -Xmx64m
import java.io.Serializable;
import java.util.*;

/** What compiled code does inline: subtype checks, allocation, card marks, locks, null checks, loop entry. */
public class InlinePaths {
    interface I0 {}
    interface I1 extends I0 {}
    interface I2 {}
    interface Unused {}
    static class D1 {}
    static class D2 extends D1 implements I1 {}
    static class D3 extends D2 {}
    static class D4 extends D3 {}
    static class D5 extends D4 {}
    static class D6 extends D5 {}
    static class D7 extends D6 {}
    static class D8 extends D7 implements I2 {}
    static class D9 extends D8 {}
    static final class D10 extends D9 {}
    static class Cousin extends D7 {}

    static final Object[] SAMPLES = {
        null, new Object(), "text", new D1(), new D2(), new D7(), new D8(), new D9(), new D10(), new Cousin(),
        new ArrayList<>(), new TreeMap<>(), new int[0], new int[1][], new Object[1], new String[1], new D2[1],
        new D8[1], new D10[1], new I0[1], new I1[1], new I2[1], new I1[1][], new Serializable[1],
    };

    static int classify(Object o) {
        int bits = 0;
        if (o instanceof D2) bits |= 1;
        if (o instanceof D7) bits |= 2;
        if (o instanceof D8) bits |= 4;
        if (o instanceof D9) bits |= 8;
        if (o instanceof D10) bits |= 16;
        if (!(o instanceof I0)) bits |= 32;
        if (o instanceof Unused) bits |= 64;
        if (o instanceof Cloneable) bits |= 128;
        if (o instanceof Object[]) bits |= 256;
        if (o instanceof I0[]) bits |= 512;
        if (o instanceof D8[]) bits |= 1024;
        if (o instanceof String[]) bits |= 2048;
        if (o instanceof int[] || o instanceof I0[][]) bits |= 4096;
        boolean[] values = {o instanceof I2, o instanceof D9, o instanceof RandomAccess, o instanceof Object[][]};
        if (o != null) bits += 8192 * classify(o.getClass().isArray() ? o.getClass().getComponentType() : o.getClass());
        return bits * 31 + Arrays.hashCode(values);
    }

    /** Unlike the class of an object, this may be an interface or a primitive type. */
    static int classify(Class<?> type) {
        return (D9.class.isAssignableFrom(type) ? 1 : 0) + (I0.class.isAssignableFrom(type) ? 2 : 0)
                + (I0[].class.isAssignableFrom(type) ? 4 : 0) + (type.isAssignableFrom(D10.class) ? 8 : 0);
    }

    static int cast(Object o) {
        try {
            return (I2) o == null ? 1 : (D9) o == o ? 2 : 3;
        } catch (ClassCastException e) {
            return 4;
        }
    }

    static int store(Object[] array, Object o) {
        try {
            array[0] = o;
            return 1;
        } catch (ArrayStoreException e) {
            return 0;
        }
    }

    static long typeChecks(boolean storesToo) {
        long sum = 0;
        for (Object o : SAMPLES) {
            sum = sum * 31 + classify(o) + (storesToo ? cast(o) : 0);
            if (storesToo && o instanceof Object[] array)
                for (Object value : SAMPLES) sum = sum * 3 + store(array, value);
        }
        return sum;
    }

    /** A size that is too small makes neighbours overlap. */
    static long allocate(int n) {
        byte[] b = new byte[n];
        char[] c = new char[n];
        int[] i = new int[n];
        long[] l = new long[n];
        Object[] r = new Object[n];
        byte[] five = new byte[5];
        int[] after = new int[1];
        Arrays.fill(b, (byte) -1);
        Arrays.fill(c, '\uffff');
        Arrays.fill(i, -1);
        Arrays.fill(l, -1);
        Arrays.fill(r, b);
        five[4] = -1;
        return Arrays.deepHashCode(new Object[] {b, c, i, l, r, five, after});
    }

    static final class Cell {
        int[] young;
        long count;
    }

    /** Only old objects refer to the young ones, so a missing card mark loses them. */
    static long cards() {
        Cell[] cells = new Cell[2000];
        Arrays.setAll(cells, _ -> new Cell());
        int[][] array = new int[cells.length][];
        System.gc();
        long sum = 0;
        for (int i = 0; i < 150_000; i++) {
            int at = i * 7 % cells.length;
            if (i >= cells.length) sum += cells[at].young[0] + array[at][0];
            cells[at].young = new int[100];
            cells[at].young[0] = i;
            array[at] = new int[] {-2 * i};
        }
        return sum;
    }

    static int lock(Cell cell, int depth) {
        synchronized (cell) {
            cell.count++;
            return (Thread.holdsLock(cell) ? 1 : 0) + (depth > 0 ? lock(cell, depth - 1) : 0);
        }
    }

    static String locks() {
        Cell plain = new Cell(), hashed = new Cell();
        int hash = hashed.hashCode(), held = 0;
        for (int i = 0; i < 3000; i++) held += lock(plain, i % 3) + lock(hashed, i % 100 == 0 ? 80 : 0);
        return held + " " + Thread.holdsLock(plain) + " " + Thread.holdsLock(hashed) + " " + (hash == hashed.hashCode());
    }

    /** The first store must have happened when the second finds null. */
    static long storeBoth(Cell first, Cell second) {
        try {
            first.count++;
            second.count = first.count;
            return 0;
        } catch (NullPointerException e) {
            return first.count;
        }
    }

    static String longLoop() {
        long wide = 0x123456789abcdef0L;
        double real = -0.5;
        float single = 1;
        String text = "kept";
        for (int i = 0; i < 400_000; i++) {
            wide = wide * 31 + i;
            real += i * 0.25;
            single = i == 390_000 ? -single : single + 1;
        }
        return wide + " " + real + " " + single + " " + text;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 600; i++) sum += typeChecks(i % 50 == 49);
        System.out.println("types " + sum);
        sum = 0;
        for (int i = 0; i < 6000; i++) sum = sum * 31 + allocate(i % 19);
        System.out.println("allocation " + sum);
        System.out.println("cards " + cards());
        System.out.println("locks " + locks());
        Cell cell = new Cell();
        sum = 0;
        for (int i = 0; i < 30_000; i++) sum += storeBoth(cell, i > 20_000 && i % 500 == 0 ? null : cell);
        System.out.println("nulls " + sum);
        System.out.println("loop " + longLoop());
    }
}
