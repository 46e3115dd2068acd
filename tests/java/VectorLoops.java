// test-options: -XX:+VerifyMachineIR -Xbatch
import java.util.Arrays;
import java.util.Random;

/** Loops that the back end vectorises or unrolls, at every length and overlap around a vector's size. */
public class VectorLoops {
    static void scale(int[] to, int[] from, int factor, int n) { for (int i = 0; i < n; i++) to[i] += factor * from[i]; }
    static void shifted(int[] to, int a, int[] from, int b, int n) { for (int i = 0; i < n; i++) to[i + a] = from[b + i] * 3 - 1; }
    static void recurrence(int[] a, int n) { for (int i = 1; i <= n; i++) a[i] = a[i - 1] + 7; }
    static void storeThenLoad(int[] a, int[] b, int d, int n) { for (int i = 0; i < n; i++) { a[i] = n; b[i] = a[i + d] + 1; } }
    static void bits(int[] a, int[] b, int s, int n) { for (int i = 0; i < n; i++) a[i] = (a[i] << s ^ b[i] >>> 3 | b[i] >> s) & ~a[i] - Math.abs(b[i]); }
    static void choose(int[] a, int[] b, int n) { for (int i = 0; i < n; i++) a[i] = Math.min(a[i], -b[i]) + Math.max(b[i], 5); }
    static void longs(long[] a, int[] b, int s, int n) { for (int i = 0; i < n; i++) a[i] = (a[i] << s) - (a[i] >>> 7) + b[i] + Integer.toUnsignedLong(b[i]); }
    static void bytes(byte[] a, byte[] b, int d, int k, int n) { for (int i = 0; i < n; i++) a[i + d] = (byte) ((a[i + d] ^ b[i]) + k); }
    static void halve(byte[] a, int n) { for (int i = 0; i < n; i++) a[i] = (byte) (a[i] >> 1); }
    static void shorts(short[] a, char[] b, int s, int n) { for (int i = 0; i < n; i++) a[i] = (short) (a[i] * b[i] - (b[i] << s)); }
    static void widen(int[] a, byte[] b, char[] c, short[] s, int n) { for (int i = 0; i < n; i++) a[i] = b[i] * c[i] + s[i]; }
    static void narrow(byte[] a, char[] c, int[] b, int n) { for (int i = 0; i < n; i++) { a[i] = (byte) (b[i] * 77 >> 8); c[i] = (char) ((short) b[i] >> 3); } }
    static void narrowLongs(byte[] a, short[] s, long[] l, int[] b, int n) { for (int i = 0; i < n; i++) { a[i] = (byte) b[i]; s[i] = (short) (b[i] + i); l[i] += i; } }
    static void ramp(int[] a, int from, int n) { for (int i = from; i < n; i++) a[i] ^= i * i + (i + 1); }
    static void floats(float[] a, int[] b, float k, int n) { for (int i = 0; i < n; i++) a[i] = Math.abs(-a[i] / k + b[i]) * 1e-9f; }
    static void doubles(double[] a, float[] b, int[] c, int n) { for (int i = 0; i < n; i++) a[i] = Math.sqrt(Math.abs(a[i] + b[i] - c[i])); }
    static void stencil(double[] a, double[] b, int n) { for (int i = 1; i < n; i++) a[i] = (b[i - 1] + b[i + 1]) * 0.5; }
    static void fill(long[] a, long value, int from, int to) { for (int i = from; i < to; i++) a[i] = value; }

    static long sum(int[] a, int n) { long s = 11; for (int i = 0; i < n; i++) s += a[i]; return s; }
    static int dot(int[] a, int[] b, int n) { int s = 3; for (int i = 0; i < n; i++) s = s + a[i] * b[i] - b[i]; return s; }
    static int count(int[] a, int[] b, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i] <= b[i] ? 1 : 0; return s; }
    static long mixed(int[] a, long[] b, int n) {
        int least = 5, most = -5, parity = 1, all = -2;
        long any = 4;
        for (int i = 0; i < n; i++) { least = Math.min(least, a[i]); most = Math.max(a[i], most); parity ^= a[i]; all &= a[i] | 0x55; any |= b[i] & 0x100100100L; }
        return least * 31L + most * 7L + parity + all + any;
    }
    // These are only unrolled.
    static void knapsack(int[] a, int w, int n) { for (int j = n; j >= w; j--) a[j] = Math.max(a[j], a[j - w] + j); }
    static void reverse(int[] a, int[] b, int n) { for (int i = n; 0 < i; i--) a[n - i] = b[i] + a[i]; }
    static double total(double[] a, int from, int to) { double s = 0; for (int i = from; i < to; i++) s += a[i]; return s; }
    static long swap(int from, int to) { long x = 1, y = 2; for (int i = from; i < to; i++) { long t = x; x = y; y = t + i; } return x * 3 + y; }
    // These look like reductions, but depend on the order.
    static int prefix(int[] a, int[] b, int n) { int s = 0; for (int i = 0; i < n; i++) { s += a[i]; b[i] = s; } return s; }
    static int alternate(int[] a, int n) { int s = 0; for (int i = 0; i < n; i++) s = a[i] - s; return s; }
    static int twoOperations(int[] a, int n) { int s = 0; for (int i = 0; i < n; i++) s = s + a[i] ^ 9; return s; }

    public static void main(String[] args) {
        var random = new Random(1);
        int size = 160;
        int[] source = random.ints(size).toArray(), a = new int[size], b = new int[size];
        long[] l = random.longs(size).toArray();
        byte[] x = new byte[size], y = new byte[size];
        short[] s = new short[size];
        char[] c = new char[size];
        float[] f = new float[size];
        double[] d = new double[size], e = random.doubles(size).toArray();
        random.nextBytes(y);
        for (int i = 0; i < size; i++) c[i] = (char) source[i];
        long hash = 0;
        for (int round = 1; round <= 6000; round++) {
            int n = round % 101, near = round % 37, other = round % 11;
            System.arraycopy(source, near, b, 0, 120);
            scale(a, b, round, n);
            shifted(a, near, round % 2 == 0 ? a : b, other, n);
            storeThenLoad(b, a, other, n / 2);
            bits(a, source, round, n);
            choose(a, b, n);
            longs(l, a, round, n);
            bytes(x, round % 2 == 0 ? x : y, near, round, n);
            halve(x, n / 2);
            shorts(s, c, round, n);
            hash = hash * 31 + Arrays.hashCode(a) + sum(a, n) + dot(a, b, n) + count(a, source, n) + mixed(a, l, n);
            widen(b, x, c, s, n);
            narrow(y, c, b, n);
            narrowLongs(x, s, l, a, n / 2 + 9);
            ramp(b, other, n);
            floats(f, b, round, n);
            doubles(d, f, a, n);
            stencil(d, round % 2 == 0 ? d : e, n);
            hash = hash * 31 + Arrays.hashCode(l) + Arrays.hashCode(b) + Arrays.hashCode(d);
            fill(l, hash, near, n);
            recurrence(b, n);
            knapsack(a, other, n);
            reverse(a, b, n);
            hash += Double.hashCode(total(e, other, n)) + swap(Integer.MAX_VALUE - n, Integer.MAX_VALUE) + swap(n, round % 50 == 0 ? Integer.MIN_VALUE : 150);
            hash = hash * 31 + prefix(b, a, n) + alternate(a, n) + twoOperations(a, n);
            if (round % 1000 == 0) System.out.println(hash);
        }
    }
}
