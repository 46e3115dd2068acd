/** One call of one method, so only on-stack replacement can bring it into compiled code. */
public class LongLoop {
    public static void main(String[] arguments) {
        long state = 1;
        for (int i = 0; i < 100_000_000; i++)
            state = state * 6364136223846793005L + (state >>> 29) + i;
        System.out.println("checksum " + state);
    }
}
