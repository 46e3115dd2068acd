import java.util.TreeMap;

/** Calls one function again and again, and prints how long some of the calls took. */
public class WarmUp {
    static int handle(int request) {
        TreeMap<String, Integer> totals = new TreeMap<>();
        for (int i = 0; i < 500; i++)
            totals.merge("item" + (request + i * 31) % 97, i, Integer::sum);
        return totals.toString().hashCode();
    }

    public static void main(String[] arguments) {
        long[] nanoseconds = new long[2001];
        int checksum = 0;
        for (int call = 1; call < nanoseconds.length; call++) {
            long start = System.nanoTime();
            checksum += handle(call);
            nanoseconds[call] = System.nanoTime() - start;
        }
        for (int call : new int[] {1, 2, 5, 50, 500, 2000})
            System.out.printf("call %4d %9.1f us%n", call, nanoseconds[call] / 1e3);
        System.out.println("checksum " + checksum);
    }
}
