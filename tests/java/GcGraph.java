// test-options: -Xmx24m -XX:+VerifyHeap -XX:CollectEvery=4000 -XX:ParallelGCThreads=3
import java.lang.ref.WeakReference;
import java.util.Random;

/** Threads rewire graphs of objects of every age and size, and compare them with a model made of numbers. */
public class GcGraph {
    static final int SLOTS = 600, STEPS = 25_000;

    static class Node {
        final int id;
        long padding;
        Node next;
        int nextId = -1, hash;
        Node[] many;
        int[] manyIds;
        byte[] bytes;
        WeakReference<Node> self;

        Node(int id) { this.id = id; }
    }

    static Node create(Random random, int id) {
        Node node = new Node(id);
        int length = random.nextInt(200) == 0 ? 3000 : random.nextInt(6);
        node.many = new Node[length];
        node.manyIds = new int[length];
        node.bytes = new byte[1 + random.nextInt(random.nextInt(300) == 0 ? 100_000 : 40)];
        node.bytes[node.bytes.length - 1] = (byte) id;
        if (id % 5 == 0) node.hash = node.hashCode();
        if (id % 7 == 0) node.self = new WeakReference<>(node);
        return node;
    }

    static int faults(Node node) {
        int faults = node.bytes[node.bytes.length - 1] == (byte) node.id && node.padding == 0 ? 0 : 1;
        if (node.next != null && node.next.id != node.nextId) faults++;
        if (node.hash != 0 && node.hash != node.hashCode()) faults++;
        if (node.self != null && node.self.get() != node) faults++;
        for (int i = 0; i < node.many.length; i++)
            if ((node.many[i] == null ? 0 : node.many[i].id) != node.manyIds[i]) faults++;
        return faults;
    }

    static String churn(int seed) {
        Random random = new Random(seed);
        Node[] slots = new Node[SLOTS];
        int id = 1, faults = 0;
        long sum = 0;
        for (int i = 0; i < SLOTS; i++) slots[i] = create(random, id++);
        for (int step = 0; step < STEPS; step++) {
            int slot = random.nextInt(SLOTS);
            Node node = slots[slot], fresh = create(random, id++);
            switch (random.nextInt(4)) {
                case 0 -> slots[slot] = fresh;
                case 1 -> {
                    synchronized (node) {
                        node.next = random.nextBoolean() ? fresh : slots[random.nextInt(SLOTS)];
                        node.nextId = node.next.id;
                    }
                }
                case 2 -> {
                    if (node.many.length == 0) continue;
                    int index = random.nextInt(node.many.length);
                    System.arraycopy(new Node[] {fresh}, 0, node.many, index, 1);
                    node.manyIds[index] = fresh.id;
                }
                default -> node.many = node.many.clone();
            }
            faults += faults(node) + (node.next == null ? 0 : faults(node.next));
            sum += node.id + node.nextId;
        }
        return "faults " + faults + " sum " + sum;
    }

    public static void main(String[] args) throws Exception {
        String[] results = new String[3];
        Thread[] threads = new Thread[results.length];
        for (int i = 0; i < threads.length; i++) {
            int seed = i;
            threads[i] = new Thread(() -> results[seed] = churn(seed));
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        for (String result : results) System.out.println(result);
    }
}
