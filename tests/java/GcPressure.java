// test-options: -Xmx32m
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A small heap, filled in several ways and without System.gc(). */
public class GcPressure {
    static volatile Object sink;
    static volatile int finalized;

    static class Mortal {
        @SuppressWarnings("removal")
        @Override
        protected void finalize() { finalized = 1; }
    }

    static int fill(int pieceSize) {
        List<byte[]> pieces = new ArrayList<>();
        try {
            while (true) pieces.add(new byte[pieceSize]);
        } catch (OutOfMemoryError e) {
            return pieces.size();
        }
    }

    public static void main(String[] args) throws Exception {
        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) cache.add(new SoftReference<>(new byte[500_000]));
        System.out.println("soft references gave way " + cache.get(0).refersTo(null));

        for (int size : new int[] {1000, 100_000, 3_000_000})
            System.out.println("most of the heap is usable " + ((long) fill(size) * size > 16 << 20));
        for (int i = 0; i < 100; i++) sink = new Object[2_000_000];
        System.out.println("large garbage is collected");

        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> weak = new WeakReference<>(new Object(), queue);
        new Mortal();
        while (queue.poll() != weak) sink = new byte[10_000];
        while (finalized == 0) sink = new byte[10_000];
        System.out.println("ordinary collections serve references");

        for (int i = 0; i < 100; i++) sink = ByteBuffer.allocateDirect(1 << 20);
        System.out.println("direct buffers are freed");

        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.freeMemory() <= runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory());
        try {
            sink = new int[2][-3][4];
        } catch (NegativeArraySizeException e) {
            System.out.println(e);
        }
    }
}
