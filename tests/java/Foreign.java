// test-options: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Downcalls, upcalls and shared arenas of java.lang.foreign, with the library in Foreign.c. */
public class Foreign {
    static final Linker LINKER = Linker.nativeLinker();
    static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
    static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_LONG));

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).findOrThrow(name), descriptor, options);
    }

    static MemorySegment callback(String name, FunctionDescriptor descriptor, Arena arena) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, name, descriptor.toMethodType()), descriptor, arena);
    }

    static int compare(MemorySegment first, MemorySegment second) {
        return Integer.compare(first.get(JAVA_INT, 0), second.get(JAVA_INT, 0));
    }

    static MemorySegment scale(MemorySegment value, float factor) {
        System.gc();
        value.set(JAVA_DOUBLE, 0, value.get(JAVA_DOUBLE, 0) * factor);
        value.set(JAVA_LONG, 8, value.get(JAVA_LONG, 8) * (long) factor);
        return value;
    }

    static void report(int value) {
        System.out.println("on another thread: " + value + " " + Thread.currentThread().isDaemon());
    }

    static void closeWhileReading() throws InterruptedException {
        Arena shared = Arena.ofShared();
        MemorySegment segment = shared.allocate(1 << 22);
        CountDownLatch started = new CountDownLatch(1);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                for (long i = 0; ; i++) {
                    segment.get(JAVA_BYTE, i & 0xFFFFF);
                    if (i == 50_000) started.countDown();
                }
            } catch (IllegalStateException expected) {
                System.out.println("reader: " + expected.getMessage());
            }
        });
        started.await();
        shared.close();
        reader.join();
    }

    public static void main(String[] arguments) throws Throwable {
        System.loadLibrary("Foreign");
        try (Arena arena = Arena.ofConfined()) {
            FunctionDescriptor length = FunctionDescriptor.of(JAVA_LONG, ADDRESS);
            System.out.println(function("strlen", length).invoke(arena.allocateFrom("four")));
            MemorySegment onHeap = MemorySegment.ofArray(new byte[] {1, 2, 3, 0}).asSlice(1);
            System.out.println(function("strlen", length, Linker.Option.critical(true)).invoke(onHeap));

            MemorySegment output = arena.allocate(64);
            function("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE),
                    Linker.Option.firstVariadicArg(3)).invoke(output, 64L, arena.allocateFrom("%d %g"), -1, 2.0);
            System.out.println(output.getString(0));

            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            Object closed = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, -1);
            System.out.println(closed + " errno " + state.get(JAVA_INT, 0));

            System.out.println(function("weigh", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG,
                    JAVA_INT, JAVA_INT, JAVA_INT, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
                    JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT))
                    .invoke((byte) -1, (short) -2, 3, 4L, 5, 6, -7, 8.5f, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.25f));

            MemorySegment mixed = arena.allocate(MIXED);
            mixed.set(JAVA_DOUBLE, 0, 3.0);
            mixed.set(JAVA_LONG, 8, -4);
            mixed = (MemorySegment) function("swap", FunctionDescriptor.of(MIXED, MIXED)).invoke(arena, mixed);
            System.out.println(mixed.get(JAVA_DOUBLE, 0) + " " + mixed.get(JAVA_LONG, 8));
            MemorySegment large = (MemorySegment) function("reverse", FunctionDescriptor.of(LARGE, LARGE))
                    .invoke(arena, arena.allocateFrom(JAVA_LONG, 1, 2, 3, 4));
            System.out.println(Arrays.toString(large.toArray(JAVA_LONG)));

            AddressLayout element = ADDRESS.withTargetLayout(JAVA_INT);
            MemorySegment numbers = arena.allocateFrom(JAVA_INT, 5, -1, 4, 2);
            function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                    .invoke(numbers, 4L, 4L, callback("compare", FunctionDescriptor.of(JAVA_INT, element, element), arena));
            System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));
            System.out.println(function("call_with_structure", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS))
                    .invoke(callback("scale", FunctionDescriptor.of(MIXED, MIXED, JAVA_FLOAT), arena)));
            function("call_on_new_thread", FunctionDescriptor.ofVoid(ADDRESS))
                    .invoke(callback("report", FunctionDescriptor.ofVoid(JAVA_INT), arena));
        }
        closeWhileReading();
    }
}
