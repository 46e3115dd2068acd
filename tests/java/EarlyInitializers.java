import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/** Initialisers whose result depends on when they run must not run early; the others must come out whole. */
public class EarlyInitializers {
    static class State {
        static int counter = 1;
        static final int[] NUMBERS = {1, 2, 3};
        static final int[][] ROWS = new int[2][2];
        static final List<String> NAMES = new ArrayList<>();
        static final StringBuilder TEXT = new StringBuilder("a");
    }
    static class ReadsStatic { static final int SEEN = State.counter; }
    static class ReadsElement { static final int SEEN = State.NUMBERS[0] + State.ROWS[1][1]; }
    static class ClonesArray { static final int[] SEEN = State.NUMBERS.clone(); }
    static class CopiesArray { static final int[] SEEN = Arrays.copyOf(State.NUMBERS, 2); }
    static class ReadsObject { static final String SEEN = State.TEXT.toString() + State.NAMES.size(); }
    static class ReadsProperty { static final String SEEN = System.getProperty("early.test"); }
    static class Registers { static { State.NAMES.add("registered"); } static void touch() {} }
    static class WritesStatic { static { State.counter = -1; } static void touch() {} }
    static class Catches {
        static final StackTraceElement[] TRACE;
        static { try { throw new Exception(); } catch (Exception e) { TRACE = e.getStackTrace(); } }
    }

    // The class that is touched first decides what each one sees, whichever an image would start with.
    static class First { static final String SEEN = "first saw " + Second.seen(); static String own = "1"; }
    static class Second { static String own = "2"; static final String SEEN = "second saw " + First.own; static String seen() { return SEEN; } }
    static class Parent { static final Object SEEN = Child.INSTANCE; }
    static class Child extends Parent { static final Object INSTANCE = new Child(); }

    enum Color { RED, GREEN { @Override int weight() { return 2; } }, BLUE; int weight() { return 1; } }
    // Undone after its enum has been asked for its constants, which must not leave stale ones behind.
    enum Undone { A, B; static final Set<Undone> ALL = EnumSet.allOf(Undone.class); static final int SEEN = State.counter; }
    static class Pure {
        static final Map<Color, Integer> WEIGHTS = new EnumMap<>(Color.class);
        static final Map<String, Integer> LENGTHS = new ConcurrentHashMap<>();
        static final Map<Object, String> BY_IDENTITY = new IdentityHashMap<>();
        static final Pattern WORD = Pattern.compile("[a-z]+\\d*");
        static final IntUnaryOperator TWICE = x -> 2 * x;
        static final int[][] GRID = new int[3][3];
        static {
            for (Color color : Color.values()) {
                WEIGHTS.put(color, color.weight());
                LENGTHS.put(color.name(), TWICE.applyAsInt(color.name().length()));
                BY_IDENTITY.put(color, color.name().intern());
                GRID[color.ordinal()][1] = color.weight();
            }
        }
    }

    public static void main(String[] args) {
        Class<?>[] loadedInThisOrder = {First.class, Second.class, Parent.class, Child.class};
        State.counter = 5;
        State.NUMBERS[0] = 10;
        State.ROWS[1][1] = 7;
        State.TEXT.append("b");
        System.setProperty("early.test", "set by main");
        System.out.println(ReadsStatic.SEEN + " " + ReadsElement.SEEN + " " + ClonesArray.SEEN[0] + " " + CopiesArray.SEEN[0]);
        System.out.println(ReadsObject.SEEN + " " + ReadsProperty.SEEN + " " + Catches.TRACE[1].getMethodName());
        System.out.println(Undone.SEEN + " " + (EnumSet.allOf(Undone.class).iterator().next() == Undone.A));
        Registers.touch();
        WritesStatic.touch();
        System.out.println(State.NAMES + " " + State.counter);
        System.out.println(Second.SEEN + ", " + First.SEEN + " " + loadedInThisOrder.length);
        System.out.println((Child.INSTANCE != null) + " " + Parent.SEEN);
        System.out.println(Pure.WEIGHTS + " " + new TreeMap<>(Pure.LENGTHS) + " " + (Pure.BY_IDENTITY.get(Color.BLUE) == "BLUE"));
        System.out.println(Pure.WORD.matcher("abc12").matches() + " " + Arrays.deepToString(Pure.GRID));
    }
}
