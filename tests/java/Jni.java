// test-options: --enable-native-access=ALL-UNNAMED
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** The JNI function table, name mangling and the invocation interface, through the library in Jni.c. */
public class Jni {
    interface Named { default String name() { return "default"; } }
    static class Base implements Named { String who() { return "base"; } }
    static class Derived extends Base { @Override String who() { return "derived"; } }
    abstract static class Abstract {}

    boolean z; byte b; char c; short s; int i; long j; float f; double d; Object l;
    static boolean staticZ; static byte staticB; static char staticC; static short staticS; static int staticI;
    static long staticJ; static float staticF; static double staticD; static Object staticL;
    static boolean loaded;

    Jni() {}
    Jni(byte b, float f, long j, Object l) { this.b = b; this.f = f; this.j = j; this.l = l; }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
    }
    static byte echo(byte value) { return value; }
    static float echo(float value) { return value; }
    static void collect() { System.gc(); }
    static void fail() { throw new IllegalStateException("from Java"); }
    static String threadName() { return Thread.currentThread().getName() + " " + Thread.currentThread().isDaemon(); }

    static native String mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l);
    static native long manyIntegers(int a, int b, int c, int d, int e, int f, int g, int h, int i, long j, byte k, int l);
    static native byte narrow(int value);
    static native boolean truth(int value);
    static native int overloaded(int value);
    static native int overloaded(String[] values);
    static native int with_underscoreé();
    static native float registered(float value);
    static native void unregister();
    static native void missing(int value);
    synchronized native void increment();
    static native void incrementStatics();
    static native String[] callForms();
    static native String[] dispatch(Object target);
    static native Object construct();
    static native Object allocate(Class<?> type);
    static native int provoke(int which);
    static native Throwable caught();
    static native long[] arrays(int[] elements, double[] region, byte[] critical);
    static native String strings(String text);
    static native String references(Object object);
    static native void keepWeakly(Object object);
    static native boolean isCleared();
    static native Object[] reflect(Method method, Field field);
    static native boolean locks(Object object);
    static native ByteBuffer buffer();
    static native long capacity(Object buffer);
    static native String attach();
    static native String classes(Object object);

    static void show(String name, Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(name + ": " + (result instanceof Object[] array ? Arrays.toString(array) : result));
        } catch (Throwable thrown) {
            System.out.println(name + ": " + thrown);
        }
    }

    @Override public String toString() { return all(z, b, c, s, i, j, f, d, l); }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("Jni");
        show("loaded", () -> loaded);
        show("mixed", () -> mixed(true, (byte) -2, '\ufffe', (short) -4, -5, 1L << 40, 1.5f, -2.25, "x"));
        show("many", () -> manyIntegers(1, 2, 3, 4, 5, 6, 7, 8, 9, 1L << 40, (byte) -1, 12));
        show("results", () -> narrow(0x1FF) + " " + truth(2) + " " + truth(0));
        show("names", () -> overloaded(1) + " " + overloaded(new String[3]) + " " + with_underscoreé());
        show("registered", () -> registered(2));
        show("missing", () -> { missing(0); return null; });
        show("fields", () -> { Jni object = new Jni(); object.increment(); return object; });
        incrementStatics();
        show("statics", () -> all(staticZ, staticB, staticC, staticS, staticI, staticJ, staticF, staticD, staticL));
        show("calls", Jni::callForms);
        show("dispatch", () -> dispatch(new Derived()));
        show("construct", Jni::construct);
        show("allocate", () -> allocate(Jni.class));
        show("allocate abstract", () -> allocate(Abstract.class));
        for (int which = 0; which < 10; which++) {
            int chosen = which;
            show("error " + which, () -> provoke(chosen));
        }
        show("caught", Jni::caught);

        int[] elements = {1, 2, 3};
        double[] region = {1, 2, 3, 4};
        byte[] critical = {1, 2};
        show("arrays", () -> Arrays.toString(arrays(elements, region, critical)) + Arrays.toString(elements)
                + Arrays.toString(region) + Arrays.toString(critical));
        show("strings", () -> strings("a\0é€\ud83d\ude00"));
        show("references", () -> references(new StringBuilder("kept")));
        Object target = new Object();
        WeakReference<Object> witness = new WeakReference<>(target);
        keepWeakly(target);
        System.gc();
        System.out.println("weak while reachable: " + isCleared() + " " + (witness.get() == target));
        target = null;
        System.gc();
        show("weak afterwards", Jni::isCleared);
        show("reflect", () -> reflect(Base.class.getDeclaredMethod("who"), Jni.class.getDeclaredField("staticJ")));
        show("locks", () -> locks(new Object()));
        show("buffer", () -> buffer().get(2) + " " + capacity(buffer()) + " " + capacity(ByteBuffer.allocate(1)));
        show("attach", Jni::attach);
        show("classes", () -> classes(new Derived()));
        unregister();
        show("unregistered", () -> registered(2));
    }
}
