import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** The methods that compiled code does not call, with ordinary arguments first and then with those at the edges. */
public class Intrinsics {
    interface Case { Object run(int turn, Random random) throws Throwable; }

    static final int ORDINARY_TURNS = 300, TURNS = 450;
    static final long[] EDGES = {0, 1, -1, 2, 31, 32, 63, 64, 127, 128, -128, -129, Integer.MAX_VALUE, Integer.MIN_VALUE,
        Long.MAX_VALUE, Long.MIN_VALUE, 0x7FF0000000000000L, 0x3FE0000000000000L, 0xC004000000000000L};
    static final Class<?>[] CLASSES = {Object.class, String.class, CharSequence.class, int.class, void.class, int[].class,
        Object[].class, String[][].class, ArrayList.class, List.class, Comparable[].class};

    static long number(int turn, Random random) {
        return turn < ORDINARY_TURNS ? 1 + random.nextInt(1000) : random.nextBoolean() ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
    }

    static int position(int turn, Random random) { return turn < ORDINARY_TURNS ? random.nextInt(8) : random.nextInt(24) - 3; }

    static Object object(int turn, Random random) {
        Object[] objects = {new String[] {"a", "b", null, "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p"},
            new Object[] {"a", "b", "c", 4, "e", "f"}, new int[] {1, 2, 3, 4, 5, 6, 7}, new long[5], "text", new ArrayList<>(), null};
        return objects[turn < ORDINARY_TURNS ? 0 : random.nextInt(objects.length)];
    }

    static String text(Random random) {
        char[] characters = new char[random.nextInt(random.nextInt(10) == 0 ? 300 : 50)];
        for (int i = 0; i < characters.length; i++)
            characters[i] = random.nextInt(50) > 1 ? (char) ('a' + random.nextInt(3)) : random.nextBoolean() ? '\u00E9' : '\u20AC';
        return new String(characters);
    }

    static byte[] bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(220)];
        random.nextBytes(bytes);
        return bytes;
    }

    static void check(String name, Case test) {
        Random random = new Random(name.hashCode());
        long sum = 0;
        for (int turn = 0; turn < TURNS; turn++) {
            Object result;
            try {
                result = test.run(turn, random);
            } catch (Throwable e) {
                result = e.getClass().getName();
            }
            sum = sum * 31 + Arrays.deepHashCode(new Object[] {result});
        }
        System.out.println(name + " " + sum);
    }

    static class Cell implements Cloneable {
        long wide;
        byte narrow;
        Object reference;
        Cell copy() throws CloneNotSupportedException { return (Cell) clone(); }
    }

    static class Unique { Object copy() throws CloneNotSupportedException { return clone(); } }

    static final VarHandle WIDE, NARROW, REFERENCE;
    static final MethodHandle LENGTH, NEW_CELL;

    static {
        try {
            var lookup = MethodHandles.lookup();
            WIDE = lookup.findVarHandle(Cell.class, "wide", long.class);
            NARROW = lookup.findVarHandle(Cell.class, "narrow", byte.class);
            REFERENCE = lookup.findVarHandle(Cell.class, "reference", Object.class);
            LENGTH = lookup.findVirtual(CharSequence.class, "length", MethodType.methodType(int.class));
            NEW_CELL = lookup.findConstructor(Cell.class, MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        check("ints", (turn, random) -> {
            int a = (int) number(turn, random), b = (int) number(turn, random);
            return new int[] {Integer.bitCount(a), Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a), Integer.reverseBytes(a),
                Integer.rotateLeft(a, b), Integer.rotateRight(a, b), Math.min(a, b), Math.max(a, b), Math.abs(a), a / 7, a % -10, a / 8, a % 16,
                Integer.divideUnsigned(a, b), Integer.remainderUnsigned(a, b)};
        });
        check("longs", (turn, random) -> {
            long a = number(turn, random), b = number(turn, random);
            return new long[] {Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.reverseBytes(a),
                Long.rotateLeft(a, (int) b), Math.multiplyHigh(a, b), Math.unsignedMultiplyHigh(a, b), Math.min(a, b), Math.abs(a), a / 7, a % -10,
                a / 8, Long.divideUnsigned(a, b), Long.remainderUnsigned(a, b)};
        });
        check("doubles", (turn, random) -> {
            double a = Double.longBitsToDouble(number(turn, random)), b = number(turn, random) / 4.0;
            return new double[] {Math.sqrt(a), Math.abs(a), Math.floor(b), Math.ceil(b), Math.rint(b), a % b, (float) b % 3f, Math.abs((float) a),
                Math.min(a, b), Math.max(-0.0, b), Math.fma(b, b, 0.1), Float.floatToRawIntBits((float) b)};
        });
        check("boxes", (turn, random) -> {
            long value = number(turn, random) - 100;
            return List.of(Integer.valueOf((int) value) == Integer.valueOf((int) value), Long.valueOf(value) == Long.valueOf(value), value);
        });
        check("checkIndex", (turn, random) -> Objects.checkIndex(position(turn, random), 8 + position(turn, random)) + Objects.checkIndex(number(turn, random), 1001L));
        check("arraycopy", (turn, random) -> {
            Object source = object(turn, random), target = random.nextBoolean() ? source : object(turn, random);
            try {
                System.arraycopy(source, position(turn, random), target, position(turn, random), position(turn, random));
            } catch (ArrayStoreException e) {
                return new Object[] {target, e.getStackTrace()[0].getMethodName()};
            }
            return target;
        });
        check("typed arraycopy", (turn, random) -> {
            long[] values = random.longs(16).toArray(), copy = values.clone();
            System.arraycopy(values, position(turn, random), values, position(turn, random), position(turn, random));
            return new Object[] {values, copy};
        });
        check("classes", (turn, random) -> {
            Class<?> first = CLASSES[random.nextInt(CLASSES.length)], second = CLASSES[random.nextInt(CLASSES.length)];
            Object object = object(turn, random);
            return first.isAssignableFrom(second) + " " + first.isInstance(object) + first.getSuperclass() + first.isHidden() + (object.getClass() == first);
        });
        check("reflective arrays", (turn, random) -> Array.newInstance(CLASSES[random.nextInt(CLASSES.length)], position(turn, random)).getClass().getName()
                + Array.getLength(object(turn, random)));
        check("clone", (turn, random) -> {
            Cell cell = new Cell();
            cell.wide = turn;
            return turn > ORDINARY_TURNS && turn % 5 == 0 ? new Unique().copy() : List.of(cell.copy().wide, Thread.State.values()[turn % 3].name());
        });
        check("identity", (turn, random) -> {
            Object object = object(turn, random), fresh = new Object();
            synchronized (fresh) {
                return List.of(fresh.hashCode() == System.identityHashCode(fresh), object != null || System.identityHashCode(object) == 0,
                        new WeakReference<>(fresh).refersTo(turn % 2 == 0 ? fresh : object), Thread.currentThread().getName());
            }
        });
        check("strings", (turn, random) -> {
            String text = text(random), part = text(random);
            part = part.substring(0, Math.min(part.length(), random.nextInt(4)));
            return new Object[] {text, text.indexOf(part, position(turn, random)), text.indexOf('c', position(turn, random)), text.toCharArray(),
                text.equals(new String(text.toCharArray())), text.compareTo(part), text.startsWith(part), text.getBytes(StandardCharsets.UTF_8),
                Arrays.hashCode(bytes(random)), StandardCharsets.US_ASCII.encode(CharBuffer.wrap(text.toCharArray())), text.indexOf("a\u20AC"),
                new StringBuilder(text).reverse().toString()};
        });
        check("mismatch", (turn, random) -> {
            short[] first = new short[random.nextInt(turn % 9 == 0 ? 400 : 40) + 1];
            for (int i = 0; i < first.length; i++)
                first[i] = (short) random.nextInt();
            short[] second = first.clone();
            second[random.nextInt(first.length)] ^= (short) (turn % 3 << 7);
            return new Object[] {Arrays.mismatch(first, second), first};
        });
        check("buffers", (turn, random) -> {
            ByteBuffer buffer = turn % 50 == 0 ? ByteBuffer.allocateDirect(20) : ByteBuffer.allocate(20);
            buffer.order(turn % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN).putLong(position(turn, random), random.nextLong()).put(new byte[] {1, 2});
            return List.of(buffer.getInt(position(turn, random)), buffer.getShort(position(turn, random)), buffer.getChar(3), buffer.get(5));
        });
        check("handles", (turn, random) -> {
            Cell cell = (Cell) NEW_CELL.invokeExact();
            WIDE.set(cell, 5L);
            cell.wide += (long) WIDE.getAndAdd(cell, number(turn, random));
            NARROW.setRelease(cell, (byte) turn);
            REFERENCE.compareAndSet(cell, (Object) null, (Object) "set");
            CharSequence text = turn < ORDINARY_TURNS ? "abc" : turn % 3 == 0 ? null : new StringBuilder("ab");
            return List.of(cell.wide, (byte) NARROW.getAndAdd(cell, (byte) 3), cell.narrow, REFERENCE.getAndSet(cell, (Object) "next"), cell.reference,
                    (long) WIDE.compareAndExchange(cell, cell.wide, 1L), new AtomicIntegerArray(8).incrementAndGet(position(turn, random)), (int) LENGTH.invokeExact(text));
        });
        check("multiplication", (turn, random) -> new BigInteger(random.nextInt(700), random).multiply(new BigInteger(random.nextInt(400), random)));
        check("powers", (turn, random) -> List.of(new BigInteger(random.nextInt(900), random).pow(2),
                new BigInteger(200, random).modPow(BigInteger.valueOf(turn), new BigInteger(64 + random.nextInt(130), random).setBit(0))));
        for (String name : List.of("SHA-1", "SHA-256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            check(name, (turn, random) -> digest.digest(bytes(random)));
        }
        Cipher block = Cipher.getInstance("AES/ECB/NoPadding"), sealed = Cipher.getInstance("AES/GCM/NoPadding");
        check("AES", (turn, random) -> {
            var key = new SecretKeySpec(Arrays.copyOf(bytes(random), 16 + turn % 3 * 8), "AES");
            block.init(turn % 2 == 0 ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE, key);
            sealed.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, ByteBuffer.allocate(12).putInt(turn).array()));
            return new Object[] {block.doFinal(Arrays.copyOf(bytes(random), 32)), sealed.doFinal(new byte[turn % 40])};
        });
        Checksum crc32 = new CRC32(), crc32c = new CRC32C();
        check("checksums", (turn, random) -> {
            byte[] bytes = bytes(random);
            crc32.update(bytes, bytes.length / 9, bytes.length - bytes.length / 9);
            crc32c.update(bytes, bytes.length / 9, bytes.length - bytes.length / 9);
            return List.of(crc32.getValue(), crc32c.getValue());
        });
        check("Base64", (turn, random) -> {
            byte[] letters = List.of(Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder()).get(turn % 3).encode(bytes(random));
            if (turn % 7 == 0 && letters.length > 0)
                letters[random.nextInt(letters.length)] = (byte) random.nextInt();
            return new Object[] {letters, List.of(Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()).get(turn % 3).decode(letters)};
        });
    }
}
