import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.util.*;
import java.util.concurrent.*;

/** Threads that race to load, link and initialise the same classes must all see one class, initialised once. */
public class ParallelLoading {
    static final int THREADS = 8, CLASSES = 60;

    /** C<n> extends C<n-1>, and its initialiser adds 1 to C0.count. */
    static byte[] link(int n) {
        return Generated.build("C" + n, ACC_PUBLIC, builder -> builder
            .withSuperclass(n == 0 ? CD_Object : Generated.type("C" + (n - 1))).withField("count" + n, CD_int, ACC_PUBLIC | ACC_STATIC)
            .withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> code.getstatic(Generated.type("C0"), "count0", CD_int)
                .invokestatic(Generated.type("java.lang.Thread"), "yield", MTD_void)
                .iconst_1().iadd().putstatic(Generated.type("C0"), "count0", CD_int).return_()));
    }

    static final List<byte[]> FILES = new ArrayList<>();

    static class Serial extends ClassLoader {
        @Override protected Class<?> findClass(String name) {
            byte[] file = FILES.get(Integer.parseInt(name.substring(1)));
            return defineClass(name, file, 0, file.length);
        }
    }

    static class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }
        @Override protected Class<?> findClass(String name) {
            byte[] file = FILES.get(Integer.parseInt(name.substring(1)));
            return defineClass(name, file, 0, file.length);
        }
    }

    static Set<Object> race(ExecutorService pool, Callable<Object> task) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(THREADS);
        Callable<Object> together = () -> { barrier.await(); return task.call(); };
        Set<Object> results = new HashSet<>();
        for (Future<Object> result : pool.invokeAll(Collections.nCopies(THREADS, together))) results.add(result.get());
        return results;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < CLASSES; i++) FILES.add(link(i));
        try (ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
            for (int round = 0; round < 6; round++) {
                ClassLoader loader = round % 2 == 0 ? new Serial() : new Parallel();
                Set<Object> seen = race(pool, () -> Class.forName("C" + (CLASSES - 1), true, loader).arrayType().arrayType());
                System.out.println(seen.size() + " " + loader.loadClass("C0").getField("count0").get(null));
            }
            for (String name : List.of("java.text.DecimalFormat", "java.util.concurrent.ConcurrentSkipListMap", "java.sql.Timestamp"))
                System.out.println(race(pool, () -> Class.forName(name)));

            // With no lock, one definition wins and the others fail.
            class Unlocked extends Parallel { static { registerAsParallelCapable(); } }
            Unlocked loader = new Unlocked();
            Queue<Class<?>> winners = new ConcurrentLinkedQueue<>();
            race(pool, () -> { try { return winners.add(loader.findClass("C0")); } catch (LinkageError e) { return false; } });
            System.out.println(winners.size() + " " + (winners.peek() == loader.loadClass("C0")));
        }
    }
}
