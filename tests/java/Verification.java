import static java.lang.classfile.ClassFile.*;
import static java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.attribute.*;
import java.lang.classfile.attribute.StackMapFrameInfo.*;
import java.lang.constant.*;
import java.util.List;
import java.util.function.Consumer;

/** What the verifier accepts and refuses, with and without stack maps, and which classes it loads. */
public class Verification extends Generated {
    static final ClassDesc SELF = type("Main"), BASE = type("p.Base");

    static Object link(int version, String name, int flags, Consumer<CodeBuilder> body) throws Exception {
        Generated loader = new Generated()
            .addClass("p.Base", null, method(ACC_PROTECTED, 1).andThen(builder -> builder.withField("f", CD_int, ACC_PROTECTED)))
            .addClass("Other", "p.Base", builder -> {}).addInterface("I", builder -> {})
            .add("Main", build("Main", ACC_PUBLIC, builder -> builder.withVersion(version, 0).withSuperclass(BASE)
                .withField("own", CD_int, 0).withMethodBody(name, MTD_void, flags, body)));
        Class.forName("Main", true, loader);
        return version >= 50 ? loader.defined : "valid";
    }

    /** Checks an instance method in a class file of Java 25, and in one of Java 5. */
    static void check(String name, Consumer<CodeBuilder> body) {
        for (int version : new int[] {69, 49})
            showKind(name + " " + version, () -> link(version, "test", 0, body.andThen(CodeBuilder::return_)));
    }

    static void constructor(String name, Consumer<CodeBuilder> body) {
        for (int version : new int[] {69, 49})
            showKind(name + " " + version, () -> link(version, INIT_NAME, 0, body.andThen(CodeBuilder::return_)));
    }

    /** Passes a value of one type where another is wanted. */
    static void assign(String from, String to) {
        ClassDesc source = ClassDesc.ofDescriptor(from), target = ClassDesc.ofDescriptor(to);
        showKind(from + " to " + to, () -> link(69, "test", 0, code -> code.getstatic(SELF, "x", source).putstatic(SELF, "y", target).return_()));
    }

    static void frame(CodeBuilder code, Label label, List<VerificationTypeInfo> locals, List<VerificationTypeInfo> stack) {
        code.labelBinding(label).with(StackMapTableAttribute.of(List.of(StackMapFrameInfo.of(label, locals, stack))));
    }

    static void branch(String name, Consumer<CodeBuilder> before, List<VerificationTypeInfo> locals, List<VerificationTypeInfo> stack) {
        showKind(name, () -> link(69, "test", 0, code -> {
            Label target = code.newLabel();
            before.accept(code);
            frame(code.goto_(target), target, locals, stack);
            code.return_();
        }));
    }

    public static void main(String[] args) {
        check("arithmetic", code -> code.lconst_1().iconst_2().lshl().l2d().dconst_1().dcmpl().pop());
        check("float as int", code -> code.fconst_0().ineg().pop());
        check("int as reference", code -> code.iconst_0().astore(1));
        check("unset local", code -> code.iload(1).pop());
        check("half overwritten", code -> code.lconst_0().lstore(1).iconst_0().istore(2).lload(1).pop2());
        check("half popped", code -> code.lconst_0().pop().pop());
        check("split by dup_x1", code -> code.lconst_0().iconst_0().dup_x1());
        check("dup2_x2", code -> code.lconst_0().iconst_0().fconst_0().dup2_x2().fneg().pop2().lneg().pop2().fneg());
        check("swap of a long", code -> code.lconst_0().swap());
        check("booleans as bytes", code -> code.iconst_1().newarray(TypeKind.BOOLEAN).iconst_0().baload().pop());
        check("shorts as chars", code -> code.iconst_1().newarray(TypeKind.SHORT).iconst_0().caload().pop());
        check("ints as references", code -> code.iconst_1().newarray(TypeKind.INT).iconst_0().aaload().pop());
        check("element of null", code -> code.aconst_null().iconst_0().aaload().arraylength().pop());
        check("length of an object", code -> code.aload(0).arraylength().pop());
        check("throwing a string", code -> code.ldc("text").athrow());
        check("value from void", code -> code.iconst_0().ireturn());
        check("use before construction", code -> code.new_(CD_Object).invokevirtual(CD_Object, "notify", MTD_void));
        check("wrong constructor", code -> code.new_(CD_String).invokespecial(CD_Object, INIT_NAME, MTD_void));
        check("constructed twice", code -> create(code, "Other").invokespecial(type("Other"), INIT_NAME, MTD_void));
        check("own protected field", code -> code.aload(0).getfield(BASE, "f", CD_int).pop());
        check("other's protected field", code -> create(code, "Other").getfield(BASE, "f", CD_int).pop());
        check("other's protected method", code -> create(code, "Other").invokevirtual(BASE, "m", INT_METHOD).pop());
        check("clone of an array", code -> code.iconst_1().newarray(TypeKind.INT).invokevirtual(CD_Object, "clone", MethodTypeDesc.of(CD_Object)).pop());
        check("special call on another", code -> create(code, "Other").invokespecial(BASE, "m", INT_METHOD).pop());
        check("special call of a stranger", code -> code.aload(0).invokespecial(type("Other"), "m", INT_METHOD).pop());

        Consumer<CodeBuilder> callSuper = code -> code.aload(0).invokespecial(BASE, INIT_NAME, MTD_void);
        constructor("constructor", callSuper);
        constructor("no super call", code -> {});
        constructor("skips a class", code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void));
        constructor("early own field", code -> callSuper.accept(code.aload(0).iconst_0().putfield(SELF, "own", CD_int)));
        constructor("early inherited field", code -> callSuper.accept(code.aload(0).iconst_0().putfield(SELF, "f", CD_int)));

        String[] types = {"LOther;", "Lp/Base;", "LI;", "LAbsent;", "Ljava/lang/Object;", "Ljava/lang/Cloneable;", "[LOther;", "[Lp/Base;", "[[I", "[Ljava/lang/Object;"};
        for (String from : types)
            for (String to : types)
                assign(from, to);

        branch("frame agrees", code -> code.lconst_0().lstore(1).fconst_0(), List.of(TOP, LONG), List.of(FLOAT));
        branch("frame claims a local", code -> code.iconst_0().istore(1), List.of(TOP, FLOAT), List.of());
        branch("frame drops the stack", code -> code.iconst_0(), List.of(), List.of());
        branch("frame narrows a class", code -> {}, List.of(ObjectVerificationTypeInfo.of(type("Other"))), List.of());
        for (int version : new int[] {49, 50, 51}) {
            showKind("no frame " + version, () -> link(version, "test", 0, code -> code.iconst_0().ifThen(then -> then.nop()).return_()) != null);
            showKind("falls off " + version, () -> link(version, "test", 0, CodeBuilder::nop));
        }
        for (boolean changes : new boolean[] {false, true})
            showKind("handler sees a changed local " + changes, () -> link(69, "test", 0, code -> {
                Label start = code.iconst_0().istore(1).newBoundLabel(), handler = code.newLabel();
                if (changes) code.fconst_0().fstore(1);
                frame(code.return_(), handler, List.of(TOP, INTEGER), List.of(ObjectVerificationTypeInfo.of(CD_Throwable)));
                code.athrow().exceptionCatchAll(start, handler, handler);
            }));
    }
}
