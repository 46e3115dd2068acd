import java.io.InputStream;
import java.util.*;
import java.util.function.IntSupplier;

/**
 * Damages class files at random, and prints one letter for what becomes of each when it is defined and linked.
 * The arguments, if any, are a seed, a count and the names of classes to damage.
 */
public class Mutations {
    sealed interface Shape permits Square { default int sides() { return 0; } }
    record Square(int side, List<String> names) implements Shape {}

    static class Sample extends ArrayList<String> implements IntSupplier {
        private static final long BIG = 1L << 40;
        private static final String TEXT = "caf\u00e9 \u20ac";
        private volatile double weight;
        private final int[][] grid = new int[2][3];

        Sample(boolean small) { super(small ? 1 : 10); }

        public synchronized int getAsInt() {
            long total = BIG;
            for (int[] row : grid) total += row[0]++ + (weight *= 2.5f) + modCount;
            try {
                switch (size()) { case 1: total--; case 2: break; case 3: return 7; default: add(TEXT + total); }
                switch ((int) total) { case 10: throw new IllegalStateException(); case 1000: return 1; }
            } catch (IllegalStateException | ClassCastException e) {
                Object text = isEmpty() ? new StringBuilder(total > 0 ? "a" : "b") : e;
                return text instanceof CharSequence sequence ? sequence.length() : super.hashCode();
            } finally {
                forEach(name -> weight++);
            }
            return (byte) total;
        }
    }

    static class Loader extends ClassLoader {
        char outcome(byte[] file) {
            Class<?> defined = null;
            try {
                defined = defineClass(null, file, 0, file.length);
                defined.getFields(); // links it
                return '.';
            } catch (LinkageError | SecurityException e) {
                // Damage to code often breaks several rules, and which is noticed first is not specified.
                return defined == null ? e.getClass().getSimpleName().charAt(0) : 'v';
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) args = new String[] {"1", "1000", "Mutations$Sample", "Mutations$Shape", "Mutations$Loader"};
        for (String name : Arrays.asList(args).subList(2, args.length)) {
            byte[] original;
            try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) { original = in.readAllBytes(); }
            Random random = new Random(Long.parseLong(args[0]));
            StringBuilder line = new StringBuilder(name + "\n");
            for (int i = 1; i <= Integer.parseInt(args[1]); i++) {
                byte[] file = original.clone();
                // Most of the code is in the second half.
                int position = Math.max(random.nextInt(file.length), random.nextInt(file.length));
                switch (random.nextInt(8)) {
                    case 0 -> file = Arrays.copyOf(file, position);
                    case 1, 2 -> file[position] ^= (byte) (1 << random.nextInt(8));
                    case 3, 4 -> file[position] += (byte) (random.nextBoolean() ? 1 : -1);
                    case 5 -> file[position] = 0;
                    default -> file[position] = (byte) random.nextInt(256);
                }
                line.append(new Loader().outcome(file)).append(i % 100 == 0 ? "\n" : "");
            }
            System.out.print(line);
        }
    }
}
