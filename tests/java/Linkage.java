import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.classfile.attribute.*;
import java.lang.constant.*;
import java.util.function.Consumer;

/** Derivation, resolution, access control, selection and loader constraints, with the errors of each. */
public class Linkage extends Generated {
    static final Consumer<ClassBuilder> EMPTY = builder -> {};

    static Generated withA(Consumer<ClassBuilder> body) { return new Generated().addClass("p.A", null, body); }
    static Consumer<ClassBuilder> field(int flags) { return builder -> builder.withField("f", CD_int, flags); }
    static Consumer<CodeBuilder> virtualCall(String receiver, String owner) {
        return code -> create(code, receiver).invokevirtual(type(owner), "m", INT_METHOD);
    }
    static Consumer<CodeBuilder> interfaceCall(String receiver, String owner) {
        return code -> create(code, receiver).invokeinterface(type(owner), "m", INT_METHOD);
    }
    static Consumer<CodeBuilder> staticCall(String owner) { return code -> code.invokestatic(type(owner), "m", INT_METHOD); }

    static void derivation() {
        show("missing superclass", () -> new Generated().addClass("B", "A", EMPTY).loadClass("B"));
        show("circular", () -> new Generated().addClass("A", "B", EMPTY).addClass("B", "A", EMPTY).loadClass("A"));
        show("own superclass", () -> new Generated().addClass("A", "A", EMPTY).loadClass("A"));
        showKind("circular interfaces", () -> new Generated().addInterface("I", implementing("J")).addInterface("J", implementing("I")).loadClass("I"));
        show("final superclass", () -> new Generated().addClass("B", "java.lang.String", EMPTY).loadClass("B"));
        show("interface as superclass", () -> new Generated().addClass("B", "java.lang.Runnable", EMPTY).loadClass("B"));
        show("class as interface", () -> new Generated().addClass("B", null, implementing("java.lang.Thread")).loadClass("B"));
        show("inaccessible superclass", () -> new Generated().addClass("p.A", 0, null, EMPTY).addClass("B", "p.A", EMPTY).loadClass("B"));
        showKind("unexported interface", () -> new Generated().addClass("B", null, implementing("sun.nio.ch.DirectBuffer")).loadClass("B"));
        show("final method", () -> withA(method(ACC_PUBLIC | ACC_FINAL, 1)).addClass("B", "p.A", method(ACC_PUBLIC, 2)).loadClass("B"));
        show("final method out of reach", () -> withA(method(ACC_FINAL, 1)).addClass("B", "p.A", method(ACC_PUBLIC, 2)).loadClass("B"));
        Consumer<ClassBuilder> sealed = builder -> builder.with(PermittedSubclassesAttribute.ofSymbols(type("B")));
        show("permitted", () -> withA(sealed).addClass("B", "p.A", EMPTY).loadClass("B"));
        show("not permitted", () -> withA(sealed).addClass("C", "p.A", EMPTY).loadClass("C"));
        showKind("permitted but not public", () -> withA(sealed).addClass("B", 0, "p.A", EMPTY).loadClass("B"));
        showKind("permitted in another module", () -> new Generated("child", withA(sealed)).addClass("B", "p.A", EMPTY).loadClass("B"));
        show("wrong name", () -> new Generated().define("B", build("A", 0, EMPTY)));
        show("prohibited package", () -> new Generated().define(null, build("java.lang.A", 0, EMPTY)));
        show("duplicate", () -> {
            Generated loader = new Generated();
            loader.define("A", build("A", 0, EMPTY));
            return loader.define("A", build("A", 0, EMPTY));
        });
    }

    static void resolution() {
        show("no class", () -> new Generated().run(staticCall("p.A")));
        show("no method", () -> withA(EMPTY).run(staticCall("p.A")));
        show("no field", () -> withA(EMPTY).run(code -> code.getstatic(type("p.A"), "f", CD_int)));
        show("not a static method", () -> withA(method(ACC_PUBLIC, 1)).run(staticCall("p.A")));
        show("a static method", () -> withA(method(ACC_PUBLIC | ACC_STATIC, 1)).run(virtualCall("p.A", "p.A")));
        show("not a static field", () -> withA(field(ACC_PUBLIC)).run(code -> code.getstatic(type("p.A"), "f", CD_int)));
        show("a static field", () -> withA(field(ACC_PUBLIC | ACC_STATIC)).run(code -> create(code, "p.A").getfield(type("p.A"), "f", CD_int)));
        show("not an interface", () -> withA(method(ACC_PUBLIC, 1)).run(interfaceCall("p.A", "p.A")));
        show("not a class", () -> new Generated().addInterface("I", method(ACC_PUBLIC, 1)).run(code -> code.aconst_null().invokevirtual(type("I"), "m", INT_METHOD)));
        show("wrong constant", () -> new Generated().addInterface("I", method(ACC_PUBLIC | ACC_STATIC, 1)).run(staticCall("I")));
        show("static interface method is not inherited", () -> new Generated().addInterface("I", method(ACC_PUBLIC | ACC_STATIC, 1)).addClass("A", null, implementing("I")).run(staticCall("A")));
        show("constructor is not inherited", () -> withA(EMPTY).add("B", build("B", ACC_PUBLIC, builder -> builder.withSuperclass(type("p.A")))).run(code -> create(code, "B").pop().iconst_0()));
        show("abstract class", () -> new Generated().addClass("A", ACC_PUBLIC | ACC_ABSTRACT, null, EMPTY).run(code -> create(code, "A").pop().iconst_0()));
        Generated late = new Generated().addClass("Main", null, running(staticCall("Late")));
        for (int i = 0; i < 2; i++) {
            show("failure is remembered", () -> {
                try { return late.run("Main"); } catch (NoClassDefFoundError e) { return e + " / " + e.getCause(); }
            });
            late.addClass("Late", null, method(ACC_PUBLIC | ACC_STATIC, 1));
        }
    }

    static void access() {
        for (int flags : new int[] {ACC_PRIVATE, 0, ACC_PROTECTED}) {
            show("method " + flags, () -> withA(method(flags | ACC_STATIC, 1)).run(staticCall("p.A")));
            show("field " + flags, () -> withA(field(flags | ACC_STATIC)).run(code -> code.getstatic(type("p.A"), "f", CD_int)));
            showKind("from a subclass " + flags, () -> withA(method(flags | ACC_STATIC, 1)).addClass("B", "p.A", running(staticCall("p.A"))).run("B"));
            showKind("from the package " + flags, () -> withA(method(flags | ACC_STATIC, 1)).addClass("p.B", null, running(staticCall("p.A"))).run("p.B"));
            showKind("from another loader " + flags, () -> new Generated("child", withA(method(flags | ACC_STATIC, 1))).addClass("p.B", null, running(staticCall("p.A"))).run("p.B"));
        }
        show("protected method of a sibling", () -> withA(method(ACC_PROTECTED, 1)).addClass("S", "p.A", EMPTY).addClass("B", "p.A", running(virtualCall("S", "S"))).run("B"));
        show("class", () -> new Generated().addClass("p.A", 0, null, EMPTY).run(code -> code.iconst_0().anewarray(type("p.A").arrayType()).arraylength()));
        show("final field", () -> withA(field(ACC_PUBLIC | ACC_STATIC | ACC_FINAL)).run(code -> code.iconst_1().dup().putstatic(type("p.A"), "f", CD_int)));
        for (int version : new int[] {52, 53})
            show("own final field " + version, () -> withA(field(ACC_STATIC | ACC_FINAL).andThen(builder -> builder.withVersion(version, 0))
                .andThen(running(code -> code.iconst_1().dup().putstatic(type("p.A"), "f", CD_int)))).run("p.A"));
        for (String listed : new String[] {"p.B", "p.C"})
            showKind("nest lists " + listed, () -> withA(method(ACC_PRIVATE | ACC_STATIC, 1).andThen(builder -> builder.with(NestMembersAttribute.ofSymbols(type(listed)))))
                .addClass("p.B", null, running(staticCall("p.A")).andThen(builder -> builder.with(NestHostAttribute.of(type("p.A"))))).run("p.B"));
    }

    static void selection() {
        // Every combination of access and package down a chain of four classes, called through each of them.
        int[] choices = {0, ACC_PUBLIC, ACC_PRIVATE};
        for (String packages : new String[] {"ppqq", "pqpq", "pqqp"}) {
            StringBuilder results = new StringBuilder();
            for (int combination = 0; combination < 27; combination++) {
                Generated loader = new Generated();
                String last = packages.charAt(3) + ".C3";
                for (int i = 0, rest = combination * 3; i < 4; i++, rest /= 3) {
                    String name = packages.charAt(i) + ".C" + i;
                    loader.addClass(name, i == 0 ? null : packages.charAt(i - 1) + ".C" + (i - 1), method(choices[rest % 3], i).andThen(running(virtualCall(last, name))));
                }
                results.append(' ');
                for (int i = 0; i < 3; i++) {
                    try { results.append(loader.run(packages.charAt(i) + ".C" + i)); } catch (Throwable e) { results.append(e); }
                }
            }
            System.out.println("overriding in " + packages + ":" + results);
        }

        int none = ACC_PUBLIC | ACC_ABSTRACT;
        for (String owner : new String[] {"I", "A"}) {
            Consumer<CodeBuilder> call = owner.equals("I") ? interfaceCall("B", "I") : virtualCall("B", "A");
            for (int second : new int[] {ACC_PUBLIC, none})
                for (boolean related : new boolean[] {false, true})
                    showKind("defaults through " + owner + " " + second + " " + related, () -> new Generated()
                        .addInterface("I", method(ACC_PUBLIC, 1)).addInterface("J", method(second, 2).andThen(related ? implementing("I") : EMPTY))
                        .addClass("A", null, implementing("I")).addClass("B", "A", implementing("J")).run(call));
            for (int flags : new int[] {ACC_PUBLIC, ACC_PROTECTED, 0})
                showKind("implementation through " + owner + " " + flags, () -> new Generated().addInterface("I", method(none, 0))
                    .addClass("A", null, implementing("I")).addClass("B", "A", method(flags, 3)).run(call));
            show("no implementation through " + owner, () -> new Generated().addInterface("I", method(none, 0))
                .addClass("A", null, implementing("I")).addClass("B", "A", EMPTY).run(call));
        }
        show("conflict settled below", () -> new Generated().addInterface("I", method(ACC_PUBLIC, 1)).addInterface("J", method(ACC_PUBLIC, 2))
            .addInterface("K", method(ACC_PUBLIC, 3).andThen(implementing("I", "J"))).addClass("A", null, implementing("I", "J"))
            .addClass("B", "A", implementing("K")).run(virtualCall("B", "A")));
        show("class beats default", () -> withA(method(ACC_PUBLIC, 1)).addInterface("I", method(ACC_PUBLIC, 2)).addClass("B", "p.A", implementing("I")).run(interfaceCall("B", "I")));
        show("not implemented", () -> withA(EMPTY).addInterface("I", method(ACC_PUBLIC, 2)).run(interfaceCall("p.A", "I")));
        Consumer<ClassBuilder> callSuper = running(code -> create(code, "C").invokespecial(type("p.A"), "m", INT_METHOD));
        show("super call finds the nearest", () -> withA(method(ACC_PUBLIC, 1)).addClass("B", "p.A", method(ACC_PUBLIC, 2)).addClass("C", "B", callSuper.andThen(method(ACC_PUBLIC, 3))).run("C"));
        show("abstract super call", () -> withA(method(none, 1)).addClass("C", "p.A", callSuper).run("C"));
    }

    /** The parent and the child each have a class T, and p.A of the parent has members that name it. */
    static Generated disagreeing(boolean parentHasLoaded, boolean childHasLoaded) throws Exception {
        Generated parent = withA(builder -> builder.withField("f", type("T"), ACC_PUBLIC | ACC_STATIC)
            .withMethodBody("take", TAKES_T, ACC_PUBLIC, CodeBuilder::return_)).addClass("T", null, EMPTY)
            .addInterface("I", builder -> builder.withMethodBody("take", TAKES_T, ACC_PUBLIC, CodeBuilder::return_));
        Generated child = new Generated("child", parent).addClass("T", null, EMPTY);
        if (parentHasLoaded) parent.loadClass("T");
        if (childHasLoaded) child.loadClass("T");
        return child;
    }
    static final MethodTypeDesc TAKES_T = MethodTypeDesc.of(CD_void, type("T"));

    static void constraints() {
        Consumer<CodeBuilder> readField = code -> code.getstatic(type("p.A"), "f", type("T")).pop().iconst_0();
        Consumer<ClassBuilder> take = running(CodeBuilder::iconst_0).andThen(builder -> builder.withMethodBody("take", TAKES_T, ACC_PUBLIC, CodeBuilder::return_));
        show("field constraint", () -> disagreeing(true, true).run(readField));
        show("method constraint", () -> disagreeing(true, true).run(code -> create(code, "p.A").aconst_null().invokevirtual(type("p.A"), "take", TAKES_T).iconst_0()));
        show("override constraint", () -> disagreeing(true, true).addClass("B", "p.A", take).run("B"));
        show("interface constraint", () -> disagreeing(true, true).addClass("B", null, take.andThen(implementing("I"))).run("B"));
        show("constraint broken later", () -> {
            Generated child = disagreeing(true, false);
            child.run(readField);
            return child.loadClass("T");
        });
        show("constraint through a third loader", () -> {
            Generated child = disagreeing(false, false);
            Generated sibling = new Generated("sibling", child.getParent()).addClass("T", null, EMPTY);
            child.run(readField);
            sibling.run(readField);
            child.loadClass("T");
            return sibling.loadClass("T");
        });
    }

    public static void main(String[] args) {
        derivation();
        resolution();
        access();
        selection();
        constraints();
    }
}
