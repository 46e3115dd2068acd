import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

/** What keeps a class alive and what does not. The argument, if any, is how many classes to churn through. */
public class Unloading {
    public static class Plain000000 implements IntSupplier {
        public int getAsInt() { return field000000 + 1; }
        int field000000;
    }

    static byte[] bytes(Class<?> model) throws Exception {
        try (InputStream in = Unloading.class.getResourceAsStream(model.getName() + ".class")) { return in.readAllBytes(); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static IntSupplier instance(Class<?> type) throws Exception { return (IntSupplier) type.getConstructor().newInstance(); }

    static void report(String name, Callable<Class<?>> maker) throws Exception {
        WeakReference<Class<?>> weak = new WeakReference<>(maker.call());
        // A class stays while the compiler works on a method that names it.
        for (int pause = 0; pause < 500 && !weak.refersTo(null); pause = pause * 3 + 2) {
            Thread.sleep(pause);
            System.gc();
        }
        System.out.println(name + ": " + (weak.refersTo(null) ? "unloaded" : "kept"));
    }

    static Object kept;

    public static void main(String[] args) throws Exception {
        byte[] file = bytes(Plain000000.class);
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        report("unused", () -> new Loader().define(file));
        report("has an instance", () -> (kept = instance(new Loader().define(file))).getClass());
        report("has an array", () -> (kept = java.lang.reflect.Array.newInstance(new Loader().define(file), 0)).getClass().getComponentType());
        report("given to another loader", () -> {
            Class<?> type = new Loader().define(file);
            WeakReference<Class<?>> weak = new WeakReference<>(type);
            ClassLoader asker = new ClassLoader() {
                @Override public Class<?> loadClass(String name) { return weak.get(); }
            };
            kept = asker;
            return Class.forName(type.getName(), false, asker);
        });
        // A method handle that is called often gets a class of its own, in the boot loader.
        report("called often by reflection", () -> {
            Class<?> type = new Loader().define(file);
            Method method = type.getMethod("getAsInt");
            Object receiver = instance(type);
            for (int i = 0; i < 300; i++) method.invoke(receiver);
            return type;
        });
        report("hidden", () -> lookup.defineHiddenClass(file, true).lookupClass());
        report("hidden with an instance", () -> (kept = instance(lookup.defineHiddenClass(file, true).lookupClass())).getClass());
        report("hidden and strong", () -> lookup.defineHiddenClass(file, true, MethodHandles.Lookup.ClassOption.STRONG).lookupClass());
        report("host of a hidden nestmate", () -> {
            MethodHandles.Lookup host = lookup.defineHiddenClass(file, true);
            kept = host.defineHiddenClass(file, true, MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
            return host.lookupClass();
        });

        // Every class has new names, and those that survive must not be disturbed by the reuse of the others' memory.
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 1500;
        String text = new String(file, StandardCharsets.ISO_8859_1);
        IntSupplier[] survivors = new IntSupplier[16];
        long total = 0;
        for (int i = 0; i < count; i++) {
            String digits = Integer.toString(1_000_000 + i % 1_000_000).substring(1);
            byte[] renamed = text.replace("000000", digits).getBytes(StandardCharsets.ISO_8859_1);
            Class<?> type = i % 2 == 0 ? new Loader().define(renamed) : lookup.defineHiddenClass(renamed, true).lookupClass();
            survivors[Integer.numberOfTrailingZeros(i + 1) % survivors.length] = instance(type);
            if (i % 300 == 0 && args.length == 0) System.gc();
            for (IntSupplier survivor : survivors) total += survivor == null ? 0 : survivor.getAsInt();
        }
        System.out.println(total);
    }
}
