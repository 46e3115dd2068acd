// test-options: -Xbatch -XX:Tier3InvocationThreshold=10 -XX:Tier4InvocationThreshold=100 -XX:JitCodeKilobytes=600
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;

/** Calls between compiled and interpreted code, and what happens to compiled frames while they wait. */
public class MappedFrames {
    // Each kind of argument runs out of registers.
    static double many(int a, long b, float c, double d, String e, byte f, double g, char h, float i, double j,
            long k, double l, float m, double n, Object o, double p, short q, float r, int[] s, int depth) {
        if (depth == 0) {
            if (a % 500 == 0) System.gc();
            return a + b + c + d + e.length() + f + g + h + i + j + k + l + m + n + o.hashCode() + p + q + r + s[0];
        }
        return many(a, k, r, g, e, f, j, h, c, l, b, n, i, p, o, d, q, m, s, depth - 1) * 0.5 + b + m + s[0];
    }

    // Loading a subclass invalidates every frame below the call that loads it. Each family is used once.
    static class A { int id() { return 1; } } static class A2 extends A { int id() { return 2; } }
    static class B { int id() { return 1; } } static class B2 extends B { int id() { return 2; } }
    static class C { int id() { return 1; } } static class C2 extends C { int id() { return 2; } }
    static class D { int id() { return 1; } } static class D2 extends D { int id() { return 2; } }
    static A a = new A();
    static B b = new B();
    static C c = new C();
    static D d = new D();
    static Runnable atBottom;
    static final Method RUN;

    static {
        try { RUN = Runnable.class.getMethod("run"); } catch (NoSuchMethodException e) { throw new AssertionError(e); }
    }

    static void bottom() {
        try { RUN.invoke(atBottom); } catch (ReflectiveOperationException e) { throw new IllegalStateException(e.getCause()); }
    }

    static long asLong(int depth, long x) {
        if (depth == 0) bottom();
        return (depth == 0 ? x : asLong(depth - 1, x * 3) * 5) + x + a.id();
    }

    static float asFloat(int depth, double x) {
        if (depth == 0) bottom();
        return (float) x + (depth == 0 ? 0 : asFloat(depth - 1, x + 0.25)) * b.id();
    }

    static String asObject(int depth, String x) {
        if (depth == 0) bottom();
        return depth == 0 ? x : asObject(depth - 1, x.concat("x")).concat(c.id() == 1 ? "1" : "2");
    }

    static synchronized int asException(int depth, int[] log) {
        try {
            if (depth == 0) bottom();
            return depth == 0 ? 0 : asException(depth - 1, log) + d.id();
        } finally {
            log[0] = log[0] * 3 + d.id();
        }
    }

    static Object make(String name) {
        try {
            Object made = MethodHandles.lookup().findClass("MappedFrames$" + name).getDeclaredConstructor().newInstance();
            System.gc();
            return made;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void invalidation() {
        int[] log = {0};
        atBottom = () -> {};
        for (int i = 0; i < 3000; i++) { asLong(6, i); asFloat(6, i); asObject(6, ""); asException(6, log); }
        atBottom = () -> a = (A) make("A2");
        System.out.println(asLong(20, 7));
        atBottom = () -> b = (B) make("B2");
        System.out.println(asFloat(20, 7));
        atBottom = () -> c = (C) make("C2");
        System.out.println(asObject(20, ""));
        atBottom = () -> { d = (D) make("D2"); throw new ArithmeticException("thrown"); };
        log[0] = 0;
        try {
            asException(12, log);
        } catch (IllegalStateException e) {
            System.out.println(e.getCause() + " " + log[0] + " " + Thread.holdsLock(MappedFrames.class));
        }
    }

    static final Object KEPT = new Object();

    static int overflow(Object kept, int depth) {
        try {
            return overflow(kept, depth + 1);
        } catch (StackOverflowError e) {
            return kept == KEPT ? depth : -1;
        }
    }

    public static void main(String[] args) {
        double sum = 0;
        for (int i = 0; i < 3000; i++)
            sum += many(i, i * 3L << 33, i / 4f, -i, "e" + i, (byte) i, 1.5, (char) -i, 2.5f, i / 8.0, -i, 3.5, i, 4.5,
                    Integer.valueOf(i), 5.5, (short) (i * 99), 6.5f, new int[] {i}, i % 5);
        System.out.println(sum);
        invalidation();
        for (int i = 0; i < 3; i++) System.out.println(overflow(KEPT, 0) > 1000);
    }
}
