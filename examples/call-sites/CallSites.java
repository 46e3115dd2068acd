import java.util.function.IntUnaryOperator;

/** One call site that sees one class, then two, then two dozen. */
public class CallSites {
    /** Each lambda has a class of its own. */
    static final IntUnaryOperator[] OPERATORS = {
        x -> x + 1, x -> x * 2, x -> x ^ 3, x -> x - 4,
        x -> x + 5, x -> x * 6, x -> x ^ 7, x -> x - 8,
        x -> x + 9, x -> x * 10, x -> x ^ 11, x -> x - 12,
        x -> x + 13, x -> x * 14, x -> x ^ 15, x -> x - 16,
        x -> x + 17, x -> x * 18, x -> x ^ 19, x -> x - 20,
        x -> x + 21, x -> x * 22, x -> x ^ 23, x -> x - 24,
    };

    static int apply(IntUnaryOperator operator, int value) {
        return operator.applyAsInt(value);
    }

    static int phase(int classes) {
        System.out.println("classes at the call site: " + classes);
        int value = 1;
        for (int i = 0; i < 2_000_000; i++)
            value = apply(OPERATORS[i % classes], value);
        return value;
    }

    public static void main(String[] arguments) {
        int checksum = phase(1) + phase(2) + phase(OPERATORS.length);
        System.out.println("checksum " + checksum);
    }
}
