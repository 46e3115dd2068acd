import java.lang.ref.WeakReference;
import java.util.*;
import java.util.function.IntUnaryOperator;

/** Code and profiles that have met a class neither keep it loaded nor mistake a later class for it. */
public class UnloadCompiled {
    public static class Plugin implements IntUnaryOperator {
        static final int STEP = Integer.parseInt(Plugin.class.getClassLoader().getName());
        static final int[] TABLE = {STEP, 2 * STEP};

        public int applyAsInt(int n) {
            return n + TABLE[n & 1];
        }
    }

    static class PluginLoader extends ClassLoader {
        PluginLoader(int step) {
            super(Integer.toString(step), null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static int apply(IntUnaryOperator plugin, int n) {
        return plugin.applyAsInt(n);
    }

    static WeakReference<?> use(byte[] bytes, int step) throws Exception {
        Class<?> type = new PluginLoader(step).define(bytes);
        var plugin = (IntUnaryOperator) type.getConstructor().newInstance();
        long sum = 0;
        for (int i = 0; i < 60_000; i++) sum += apply(plugin, i) - i;
        System.out.println(step + " " + sum);
        return new WeakReference<>(type.getClassLoader());
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = UnloadCompiled.class.getResourceAsStream("UnloadCompiled$Plugin.class").readAllBytes();
        for (int step = 1; step <= 8; step++) {
            WeakReference<?> loader = use(bytes, step);
            for (int attempt = 0; attempt < 100 && loader.get() != null; attempt++) {
                System.gc();
                Thread.sleep(attempt);
            }
            System.out.println("unloaded " + (loader.get() == null));
        }
    }
}
