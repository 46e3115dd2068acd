// test-options: -Xmx16m
// test-skip: collect
import java.util.Arrays;

/** Promotion may leave more live data than the heap's limit. Giving back spare memory once zeroed that excess. */
public class FullHeap {
    record Node(int[] numbers, Node next) {}

    static boolean survivesFilling(int length) {
        Node list = null;
        int count = 0;
        try {
            for (; ; count++) {
                int[] numbers = new int[length];
                Arrays.fill(numbers, count);
                list = new Node(numbers, list);
            }
        } catch (OutOfMemoryError expected) {
            while (list != null && list.numbers[length - 1] == count - 1) {
                list = list.next;
                count--;
            }
        }
        return list == null && count == 0;
    }

    public static void main(String[] arguments) {
        for (int length : new int[] {2048, 100, 30_000, 500, 8000}) System.out.println(survivesFilling(length));
    }
}
