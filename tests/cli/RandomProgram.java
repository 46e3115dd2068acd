import java.util.*;

/**
 * Usage: RandomProgram SEED METHODS. Prints the source of a class Generated, whose methods mix what the optimiser
 * reasons about. Each is called with tame arguments until it is compiled, and then with wild ones.
 */
public class RandomProgram {
    static final String[] INTS = {"0", "1", "-1", "2", "3", "4", "7", "8", "10", "31", "32", "100", "255", "-128", "1000", "65535",
        "0x7FFFFFFF", "0x80000000", "0x7FFFFFFE", "-7", "641"};
    static final String[] LONGS = {"0L", "1L", "-1L", "3L", "10L", "64L", "0xFFFFFFFFL", "0x80000000L", "Long.MAX_VALUE",
        "Long.MIN_VALUE", "1000000007L", "-9L", "(1L << 40)"};
    static final String[] DOUBLES = {"0.0", "-0.0", "1.0", "0.5", "4.0", "1e300", "-3.25", "Double.NaN", "3e9"};

    final Random random;
    final Deque<String> counters = new ArrayDeque<>();
    int method, names;

    RandomProgram(long seed) { random = new Random(seed); }

    String pick(String... choices) { return choices[random.nextInt(choices.length)]; }

    String counter() { return counters.isEmpty() ? "n" : pick(counters.toArray(String[]::new)); }

    String index() {
        return switch (random.nextInt(12)) {
            case 0 -> "(" + integer(1) + " & 7)";
            case 1 -> counter() + pick(" + 1", " - 1", " * 2", " + n", " + 2");
            case 2 -> pick("0", "1", "2", "n", "n - 1");
            case 3 -> "(" + integer(1) + " >>> 1) % ints.length";
            case 4 -> integer(1) + " & (ints.length - 1)";
            default -> counter();
        };
    }

    String point() { return pick("p", "p", "q", "q", "r", "shared", "p.next"); }

    String integer(int depth) {
        if (depth-- <= 0)
            return pick("a", "b", "c", "n", "a", "b", counter(), pick(INTS), pick(INTS), "p.x", "q.x", "r.small", "total", "u.x", "v.x++", "pair[0]", "pair[1]");
        return switch (random.nextInt(22)) {
            case 0, 1, 2, 3 -> "(" + integer(depth) + pick(" + ", " - ", " * ", " & ", " | ", " ^ ", " + ", " - ") + integer(depth) + ")";
            case 4 -> "(" + integer(depth) + pick(" << ", " >> ", " >>> ") + integer(depth) + ")";
            case 5 -> "(" + integer(depth) + pick(" / ", " % ") + pick("2", "3", "-4", "7", "16", "1000", "-1", "0x80000000", "641", "(b | 1)", "n") + ")";
            case 6 -> "(" + condition(depth) + " ? " + integer(depth) + " : " + integer(depth) + ")";
            case 7 -> "(" + pick("byte", "char", "short") + ") " + integer(depth);
            case 8 -> "(int) " + (random.nextBoolean() ? wide(depth) : floating(depth));
            case 9, 10 -> pick("ints", "ints", "other", "bytes", "chars") + "[" + index() + "]";
            case 11 -> pick("Math.min(", "Math.max(", "Integer.rotateLeft(", "Integer.compare(", "Integer.compareUnsigned(") + integer(depth) + ", " + integer(depth) + ")";
            case 12 -> pick("Math.abs(", "Integer.bitCount(", "Integer.numberOfLeadingZeros(", "Integer.numberOfTrailingZeros(", "Integer.reverseBytes(", "-(") + integer(depth) + ")";
            case 13 -> point() + pick(".x", ".small", ".weight()", ".locked()");
            case 14 -> "shape.area(" + integer(depth) + ")";
            case 15 -> "new Pair(" + integer(depth) + ", " + wide(depth) + ")" + pick(".first()", ".hashCode()", ".swap().first()");
            case 16 -> pick("(int) box", "ints.length", "other.length", "((Point) any).x", "text.charAt(" + index() + ")");
            case 17 -> method > 0 && counters.size() < 2 ? "small" + random.nextInt(method) + "(" + integer(depth) + ", " + point() + ")" : "a";
            default -> integer(0);
        };
    }

    String wide(int depth) {
        if (depth-- <= 0)
            return pick("l", "l", "m", pick(LONGS), "(long) a", "p.y", "q.y");
        return switch (random.nextInt(9)) {
            case 0, 1 -> "(" + wide(depth) + pick(" + ", " - ", " * ", " & ", " | ", " ^ ") + wide(depth) + ")";
            case 2 -> "(" + wide(depth) + pick(" << ", " >> ", " >>> ") + integer(depth) + ")";
            case 3 -> "(" + wide(depth) + pick(" / ", " % ") + pick("2L", "3L", "-10L", "7L", "(1L << 33)", "1000000007L", "Long.MAX_VALUE", "(m | 1)") + ")";
            case 4 -> "(long) " + (random.nextInt(3) > 0 ? integer(depth) : floating(depth));
            case 5 -> pick("Math.max(", "Math.multiplyHigh(", "Math.unsignedMultiplyHigh(") + wide(depth) + ", " + wide(depth) + ")";
            case 6 -> "longs[" + index() + "]";
            default -> wide(0);
        };
    }

    String floating(int depth) {
        if (depth-- <= 0)
            return pick("d", "d", pick(DOUBLES), "(double) a", "(float) l");
        return switch (random.nextInt(5)) {
            case 0, 1 -> "(" + floating(depth) + pick(" + ", " - ", " * ", " / ") + floating(depth) + ")";
            case 2 -> pick("Math.sqrt(", "Math.abs(", "Math.floor(", "Math.rint(", "-(", "(float) (") + floating(depth) + ")";
            default -> floating(0);
        };
    }

    String condition(int depth) {
        String relation = pick(" < ", " <= ", " > ", " >= ", " == ", " != ");
        return switch (random.nextInt(depth > 0 ? 12 : 9)) {
            case 0, 1, 2 -> integer(depth) + relation + integer(depth - 1);
            case 3 -> counter() + relation + pick("n", "a", "ints.length", "0", "3");
            case 4 -> wide(depth) + relation + wide(0);
            case 5 -> floating(depth) + relation + floating(0);
            case 6 -> point() + pick(" == ", " != ") + pick("null", point());
            case 7 -> pick("any instanceof Point", "any instanceof Shape", "shape instanceof Square", "any instanceof int[]", "isOdd(" + integer(0) + ")");
            case 8 -> pick("wild", "!wild", "n > 9", "u == v");
            case 9 -> "!(" + condition(depth - 1) + ")";
            default -> "(" + condition(depth - 1) + pick(" && ", " || ") + condition(depth - 1) + ")";
        };
    }

    String loop(int depth) {
        String i = "i" + names++;
        String limit = pick("n", "n", "ints.length", "other.length", "4", "n - 1", "(a & 7)");
        String head = switch (random.nextInt(7)) {
            case 0 -> i + " = " + limit + " - 1; " + i + " >= 0; " + i + "--";
            case 1 -> i + " = " + pick("0", "1") + "; " + i + " <= " + limit + "; " + i + " += " + pick("1", "2", "3");
            case 2 -> i + " = " + limit + "; " + i + " > " + pick("0", "-1", "1") + "; " + i + " -= " + pick("1", "2");
            default -> i + " = " + pick("0", "0", "1", "(b & 1)") + "; " + i + " < " + limit + "; " + i + pick("++", "++", " += 2");
        };
        counters.push(i);
        String body = random.nextInt(3) == 0 ? "{ " + elementwise(i) + " }\n" : block(depth);
        counters.pop();
        return "loop_" + i + ": for (int " + head + ") " + body;
    }

    /** The body of a loop that could run on vectors. */
    String elementwise(String i) {
        String operator = pick(" + ", " - ", " * ", " & ", " ^ ", " | ");
        String at = "[" + i + pick("", "", "", " + 1") + "]";
        return switch (random.nextInt(6)) {
            case 0 -> "c += " + pick("ints", "other") + at + operator + pick("a", "other[" + i + "]") + ";";
            case 1 -> "longs[" + i + "] = longs" + at + operator + "l;";
            case 2 -> "bytes[" + i + "] = (byte) (bytes" + at + operator + "a);";
            case 3 -> "doubles[" + i + "] = doubles" + at + pick(" + ", " * ", " - ") + "d;";
            default -> "ints" + at + " = " + pick("ints", "other") + "[" + i + pick("", " + 1") + "]" + operator + pick("a", "other[" + i + "]", "(ints[" + i + "] >> 3)") + ";";
        };
    }

    String simple() {
        return switch (random.nextInt(20)) {
            case 0, 1, 2, 3 -> pick("a", "b", "c", "c", "total") + pick(" = ", " += ", " ^= ") + integer(2);
            case 4 -> pick("l", "m", "p.y") + pick(" = ", " += ") + wide(2);
            case 5 -> "d = " + floating(2);
            case 6, 7 -> pick("ints", "other") + "[" + index() + "] " + pick("=", "+=") + " " + integer(2);
            case 8 -> "bytes[" + index() + "] = (byte) " + integer(1);
            case 9, 10 -> point() + ".x = " + integer(2);
            case 11 -> point() + ".small = (short) " + integer(1);
            case 12 -> pick("q = new Point(" + integer(1) + ")", "r = " + point(), "q = " + point() + ".copy()", "u = new Point(u.x + " + integer(0) + ")", "v = new Point(u.x)", pick("u = v", "v = u"), "p.next = " + pick("q", "r", "new Point(b)"));
            case 13 -> "pair[" + pick("0", "1") + "] = " + integer(1);
            case 14, 18 -> pick("box = (int) " + integer(1), "box += " + pick("1", "a"), "box = 5", "u = new Point(u.x + 1)");
            case 15 -> "if (wild && " + condition(0) + ") " + pick("shared = p", "shared = q", "any = pair", "any = box", "any = null", "shared = u", "other = pair");
            case 16 -> "System.arraycopy(ints, " + index() + ", " + pick("ints", "other") + ", " + pick("0", "1", "n") + ", " + pick("2", "n", "0") + ")";
            case 17 -> "objects[" + pick("0", "1") + "] = " + pick("any", "text", "r", "null");
            default -> "c = c * 31 + " + integer(1);
        } + ";\n";
    }

    String statement(int depth) {
        if (depth-- <= 0)
            return simple();
        return switch (random.nextInt(13)) {
            case 0, 1 -> "if (" + condition(1) + ") " + block(depth) + (random.nextBoolean() ? "else " + block(depth) : "");
            case 2, 3, 4 -> counters.size() < 3 ? loop(depth) : simple();
            case 5 -> "try " + block(depth) + pick("catch (RuntimeException e" + names++ + ") ", "catch (IndexOutOfBoundsException e" + names++ + ") ", "finally ") + block(0);
            case 6 -> "switch (" + pick(integer(1) + " & 3", integer(1), "(" + condition(1) + " ? 0 : " + condition(0) + " ? " + pick("1", "2", "a") + " : 3)") + ") { case 0: " + block(depth) + "case " + pick("1", "2", "100") + ": " + block(0) + "break; case 3: " + block(0) + "break; default: " + block(0) + "}\n";
            case 7 -> "synchronized (" + point() + ") " + block(depth);
            case 8 -> "if (" + condition(1) + ") " + (counters.isEmpty() ? pick("return c", "throw FAILURE") : pick("break", "continue") + " loop_" + counter()) + ";\n";
            default -> simple();
        };
    }

    String block(int depth) {
        StringBuilder text = new StringBuilder("{\n");
        for (int count = 1 + random.nextInt(3); count > 0; count--)
            text.append(statement(depth));
        return text + "}\n";
    }

    String method() {
        return """
            static int small%1$d(int a, Point p) { p.x += %2$s; return a > %3$s ? p.x : a %4$s p.small; }
            static long method%1$d(int a, int b, int n, long l, double d, int[] ints, int[] other, Point r, Shape shape, Object any, Object[] objects, boolean wild) {
                int c = 0; long m = l * 3; Point p = new Point(a), q = new Point(b), u = new Point(n), v = new Point(3); int[] pair = {a, b}; Integer box = b;
                p.next = %5$s;
                %6$s
                return c + 3L * a + 5L * b + l + 7 * m + Double.hashCode(d) + p.x + 11 * p.y + 13L * q.x + p.small + pair[0] + 17L * pair[1] + box + 19L * u.x + v.x;
            }
            """.formatted(method, pick(INTS), pick(INTS), pick("+", "^", "*"), pick("q", "r", "new Point(n)"), block(3) + block(2));
    }

    public static void main(String[] args) {
        RandomProgram generator = new RandomProgram(Long.parseLong(args[0]));
        StringBuilder methods = new StringBuilder(), cases = new StringBuilder();
        for (int count = Integer.parseInt(args[1]); generator.method < count; generator.method++) {
            methods.append(generator.method());
            cases.append("case %1$d -> method%1$d(a, b, n, l, d, ints, other, r, shape, any, objects, wild);\n".formatted(generator.method));
        }
        System.out.printf("""
            import java.util.*;
            public class Generated {
                interface Shape { int area(int scale); }
                record Square(int side) implements Shape { public int area(int scale) { return side * scale; } }
                record Line(int length) implements Shape { public int area(int scale) { return length / scale; } }
                record Pair(int first, long second) { Pair swap() { return new Pair((int) second, first); } }
                static class Point implements Cloneable {
                    int x; volatile long y; short small; Point next;
                    Point(int x) { this.x = x; }
                    Point copy() { try { return (Point) clone(); } catch (CloneNotSupportedException e) { throw FAILURE; } }
                    int weight() { return x + small; }
                    synchronized int locked() { return x++; }
                }
                static class Heavy extends Point { Heavy(int x) { super(x); } int weight() { return x * 3; } }
                static final RuntimeException FAILURE = new IllegalStateException();
                static final int[] EDGES = {%s};
                static final byte[] bytes = new byte[40];
                static final char[] chars = "The quick brown fox jumps over the \\uFFFF dog.".toCharArray();
                static final long[] longs = new long[40];
                static final double[] doubles = new double[40];
                static String text = "pack my box with five dozen liquor jugs!";
                static Point shared;
                static int total;
                static boolean isOdd(int value) { if ((value & 1) != 0) return true; return false; }
                %s
                static long call(int method, Random random, boolean wild) {
                    int a = wild ? EDGES[random.nextInt(EDGES.length)] : random.nextInt(50), b = wild ? random.nextInt() : 1 + random.nextInt(9);
                    int n = wild ? random.nextInt(44) - 2 : 2 + random.nextInt(method %% 2 == 0 ? 6 : 17);
                    long l = wild ? random.nextLong() : a * 1000L;
                    double d = wild && b %% 5 == 0 ? Double.NaN : a / 3.0;
                    int[] ints = new int[wild ? random.nextInt(41) : 38];
                    for (int i = 0; i < ints.length; i++) ints[i] = i * b - a;
                    int[] other = wild && random.nextInt(4) == 0 ? (b %% 3 == 0 ? null : ints) : ints.clone();
                    Point r = !wild ? new Point(n) : b %% 7 == 0 ? null : new Heavy(n);
                    Shape shape = !wild ? new Square(b) : b %% 2 == 0 ? new Line(a) : scale -> scale + 1;
                    Object any = wild && b %% 3 == 0 ? shape : r;
                    Object[] objects = wild && b %% 4 == 0 ? new String[2] : new Object[2];
                    shared = new Point(b);
                    long result;
                    try {
                        result = switch (method) {
                            %s
                            default -> 0;
                        };
                    } catch (RuntimeException e) {
                        result = e.getClass().getName().hashCode();
                    }
                    return result + Arrays.hashCode(ints) + Arrays.hashCode(other) + (r == null ? 0 : r.x + r.small) + shared.x + shared.y;
                }
                public static void main(String[] args) {
                    for (int method = 0; method < %d; method++) {
                        Random random = new Random(method);
                        long sum = 0;
                        for (int turn = 0; turn < 1500; turn++)
                            sum = sum * 31 + call(method, random, turn >= 600 && turn %% 8 == 0);
                        System.out.println(method + " " + sum + " " + total + " " + Arrays.hashCode(bytes) + " " + Arrays.hashCode(longs) + " " + Arrays.hashCode(doubles));
                    }
                }
            }
            """, String.join(", ", INTS), methods, cases, generator.method);
    }
}
