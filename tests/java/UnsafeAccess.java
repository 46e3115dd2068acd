// test-options: --sun-misc-unsafe-memory-access=allow
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import sun.misc.Unsafe;

/** Unsafe on fields, arrays and native memory. */
@SuppressWarnings("removal")
public class UnsafeAccess {
    byte b; char c; short s; int i = 9; long j; float f; double d; boolean z; Object l;
    static Object shared;

    static long offset(Unsafe unsafe, String name) throws Exception {
        return unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField(name));
    }

    public static void main(String[] arguments) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);

        UnsafeAccess object = (UnsafeAccess) unsafe.allocateInstance(UnsafeAccess.class);
        unsafe.putByte(object, offset(unsafe, "b"), (byte) -1);
        unsafe.putCharVolatile(object, offset(unsafe, "c"), '\uffff');
        unsafe.putShort(object, offset(unsafe, "s"), (short) -3);
        unsafe.putFloat(object, offset(unsafe, "f"), -0.5f);
        unsafe.putDoubleVolatile(object, offset(unsafe, "d"), 1e300);
        unsafe.putBoolean(object, offset(unsafe, "z"), true);
        System.out.println(object.b + " " + (int) object.c + " " + object.s + " " + object.i + " " + object.f + " " + object.d + " " + object.z);
        System.out.println(unsafe.getByteVolatile(object, offset(unsafe, "b")) + " " + (int) unsafe.getChar(object, offset(unsafe, "c"))
                + " " + unsafe.getShort(object, offset(unsafe, "s")) + " " + unsafe.getFloat(object, offset(unsafe, "f")));
        System.out.println(unsafe.compareAndSwapInt(object, offset(unsafe, "i"), 1, 2) + " " + unsafe.compareAndSwapInt(object, offset(unsafe, "i"), 0, -2)
                + " " + unsafe.compareAndSwapLong(object, offset(unsafe, "j"), 0, -1L << 40) + " " + unsafe.getAndAddLong(object, offset(unsafe, "j"), 1)
                + " " + object.i + " " + object.j);

        // A young object that only an old one refers to survives, wherever Unsafe has stored it.
        Object[] array = new Object[5000];
        Field field = UnsafeAccess.class.getDeclaredField("shared");
        System.gc();
        unsafe.compareAndSwapObject(object, offset(unsafe, "l"), null, new StringBuilder("field"));
        unsafe.putObject(array, Unsafe.ARRAY_OBJECT_BASE_OFFSET + 4999L * Unsafe.ARRAY_OBJECT_INDEX_SCALE, new StringBuilder("element"));
        unsafe.putObjectVolatile(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), new StringBuilder("static"));
        for (int turn = 0; turn < 20_000; turn++) array[0] = new byte[4096];
        System.out.println(object.l + " " + array[4999] + " " + shared);

        long memory = unsafe.allocateMemory(8);
        unsafe.setMemory(memory, 8, (byte) 1);
        memory = unsafe.reallocateMemory(memory, 1 << 16);
        unsafe.putLong(memory + 7, 0x0807060504030201L);
        unsafe.copyMemory(memory + 7, memory + 8, 4);
        byte[] bytes = new byte[9];
        unsafe.copyMemory(null, memory + 6, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 9);
        unsafe.freeMemory(memory);
        System.out.println(Arrays.toString(bytes) + " " + unsafe.addressSize() + " " + unsafe.pageSize());

        int[] swapped = new int[8];
        ByteBuffer buffer = ByteBuffer.allocateDirect(32).order(ByteOrder.LITTLE_ENDIAN).putInt(28, 0x01020304);
        buffer.order(ByteOrder.BIG_ENDIAN).asIntBuffer().get(swapped);
        System.out.println(Integer.toHexString(swapped[7]));

        for (Class<?> type : new Class<?>[] {Runnable.class, int[].class, int.class, Class.class}) {
            try {
                System.out.println(unsafe.allocateInstance(type));
            } catch (Exception refused) {
                System.out.println(refused.getClass());
            }
        }
    }
}
