import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.io.*;
import java.lang.classfile.*;
import java.lang.classfile.instruction.DiscontinuedInstruction.*;
import java.util.*;
import java.util.function.IntFunction;

/** Class file versions, access flags and names: which are accepted at each version. */
public class ClassFormats extends Generated {
    /** A class A with at most one member. A method gets code if its flags call for it. */
    static byte[] file(int major, int minor, int classFlags, String name, String descriptor, int flags) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(0xCAFEBABE);
            shorts(out, minor, major, 8);
            for (String text : List.of("A", "java/lang/Object", name, descriptor, "Code")) {
                out.write(1);
                out.writeUTF(text);
            }
            out.write(new byte[] {7, 0, 1, 7, 0, 2});
            shorts(out, classFlags, 6, 7, 0);
            if (descriptor.isEmpty()) shorts(out, 0, 0);
            else if (!descriptor.startsWith("(")) shorts(out, 1, flags, 3, 4, 0, 0);
            else if ((flags & (ACC_NATIVE | ACC_ABSTRACT)) != 0) shorts(out, 0, 1, flags, 3, 4, 0);
            else shorts(out, 0, 1, flags, 3, 4, 1, 5, 0, 14, 0, 300, 0, 2, 0x00B1, 0, 0);
            shorts(out, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static void shorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) out.writeShort(value);
    }

    static boolean accepts(byte[] file) {
        try {
            return new Generated().define("A", file) != null;
        } catch (LinkageError e) {
            return false;
        }
    }

    /** Tries the base flags with every one or two bits turned over, and sums up which are accepted. */
    static String tryFlags(int base, IntFunction<byte[]> maker) {
        BitSet accepted = new BitSet();
        for (int first = 0; first < 16; first++)
            for (int second = 0; second <= first; second++)
                accepted.set(first * 16 + second, accepts(maker.apply(base ^ (1 << first | 1 << second))));
        return accepted.cardinality() + "/" + Integer.toHexString(accepted.toString().hashCode());
    }

    public static void main(String[] args) {
        int[][] versions = {{44, 0}, {45, 3}, {55, 7}, {56, 7}, {68, 65535}, {69, 0}, {69, 65535}, {70, 0}};
        for (int[] version : versions)
            show(version[0] + "." + version[1], () -> new Generated().define("A", file(version[0], version[1], 0, "", "", 0)));
        byte[] plain = file(69, 0, 0, "", "", 0);
        show("empty", () -> new Generated().define("A", new byte[0]));
        show("magic", () -> new Generated().define("A", new byte[20]));
        show("too long", () -> new Generated().define("A", Arrays.copyOf(plain, plain.length + 1)));

        int anInterface = ACC_INTERFACE | ACC_ABSTRACT;
        for (int version : new int[] {48, 49, 51, 52, 61})
            System.out.println("flags " + version + ": " + String.join(" ",
                tryFlags(0, flags -> file(version, 0, flags, "", "", 0)),
                tryFlags(anInterface, flags -> file(version, 0, flags, "", "", 0)),
                tryFlags(0, flags -> file(version, 0, 0, "f", "I", flags)),
                tryFlags(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, flags -> file(version, 0, anInterface, "f", "I", flags)),
                tryFlags(0, flags -> file(version, 0, 0, "m", "()V", flags)),
                tryFlags(0, flags -> file(version, 0, 0, "<init>", "()V", flags)),
                tryFlags(0, flags -> file(version, 0, 0, "<clinit>", "()V", flags)),
                tryFlags(ACC_PUBLIC | ACC_ABSTRACT, flags -> file(version, 0, anInterface, "m", "()V", flags))));

        String[] descriptors = {"I", "V", "La;", "La", "L;", "La//b;", "La.b;", "[".repeat(255) + "I", "[".repeat(256) + "I",
            "()V", "()I", "(I)V", "(V)V", "()", "(" + "J".repeat(127) + "I)V", "(" + "J".repeat(128) + ")V"};
        for (int version : new int[] {50, 69})
            for (String name : List.of("a", "", "a b", "a.b", "a/b", "a;", "a[", "<a>", "<init>", "<clinit>")) {
                StringBuilder line = new StringBuilder(version + " '" + name + "' ");
                for (String descriptor : descriptors)
                    line.append(accepts(file(version, 0, 0, name, descriptor, name.equals("<init>") ? 0 : ACC_STATIC)) ? '+' : '-');
                System.out.println(line);
            }

        for (int version : new int[] {45, 50, 51})
            showKind("subroutine " + version, () -> {
                Generated loader = new Generated().addClass("A", null, running(code -> {
                    Label subroutine = code.newLabel(), end = code.newLabel();
                    code.iconst_0().istore(0).with(JsrInstruction.of(subroutine)).with(JsrInstruction.of(subroutine)).goto_(end)
                        .labelBinding(subroutine).astore(1).iinc(0, 21).with(RetInstruction.of(1)).labelBinding(end).iload(0);
                }).andThen(builder -> builder.withVersion(version, 3)));
                int total = 0;
                for (int i = 0; i < 100; i++) total += (Integer) loader.run("A");
                return total;
            });
    }
}
