import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;
import java.util.function.Consumer;

/** A loader for classes that javac would refuse to compile. Its own classes hide its parent's. */
public class Generated extends ClassLoader {
    public static final MethodTypeDesc INT_METHOD = MethodTypeDesc.of(CD_int);

    private final Map<String, byte[]> files = new HashMap<>();
    public final List<String> defined = new ArrayList<>();

    public Generated(String name, ClassLoader parent) { super(name, parent); }
    public Generated() { this("generated", null); }

    public static ClassDesc type(String name) { return ClassDesc.of(name); }

    /** A class file with no stack maps but those that the body adds. */
    public static byte[] build(String name, int flags, Consumer<ClassBuilder> body) {
        return ClassFile.of(StackMapsOption.DROP_STACK_MAPS, DeadCodeOption.KEEP_DEAD_CODE)
            .build(type(name), builder -> body.accept(builder.withFlags(flags)));
    }

    public Generated add(String name, byte[] file) {
        files.put(name, file);
        return this;
    }

    /** Adds a class with a public constructor. */
    public Generated addClass(String name, int flags, String parent, Consumer<ClassBuilder> body) {
        ClassDesc superclass = parent == null ? CD_Object : type(parent);
        return add(name, build(name, flags, builder -> {
            builder.withSuperclass(superclass).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                code -> code.aload(0).invokespecial(superclass, INIT_NAME, MTD_void).return_());
            body.accept(builder);
        }));
    }

    public Generated addClass(String name, String parent, Consumer<ClassBuilder> body) {
        return addClass(name, ACC_PUBLIC, parent, body);
    }

    public Generated addInterface(String name, Consumer<ClassBuilder> body) {
        return add(name, build(name, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, body));
    }

    /** Declares `int m()`, which returns the value unless it is abstract. */
    public static Consumer<ClassBuilder> method(int flags, int value) {
        return builder -> builder.withMethod("m", INT_METHOD, flags, method -> {
            if ((flags & ACC_ABSTRACT) == 0) method.withCode(code -> code.bipush(value).ireturn());
        });
    }

    public static Consumer<ClassBuilder> implementing(String... names) {
        return builder -> builder.withInterfaceSymbols(Arrays.stream(names).map(Generated::type).toList());
    }

    public static CodeBuilder create(CodeBuilder code, String name) {
        return code.new_(type(name)).dup().invokespecial(type(name), INIT_NAME, MTD_void);
    }

    /** Declares `static int run()`. The body leaves the result on the stack. */
    public static Consumer<ClassBuilder> running(Consumer<CodeBuilder> body) {
        return builder -> builder.withMethodBody("run", INT_METHOD, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::ireturn));
    }

    public Object run(String name) throws Throwable {
        try {
            return Class.forName(name, true, this).getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Runs the code in a new class called Main. */
    public Object run(Consumer<CodeBuilder> body) throws Throwable {
        return addClass("Main", null, running(body)).run("Main");
    }

    public Class<?> define(String name, byte[] file) { return defineClass(name, file, 0, file.length); }

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        if (!files.containsKey(name)) return super.loadClass(name, resolve);
        defined.add(name);
        return define(name, files.get(name));
    }

    public interface Case { Object run() throws Throwable; }

    /** Prints the result, or the error with its message. */
    public static void show(String name, Case body) {
        try {
            System.out.println(name + ": " + body.run());
        } catch (Throwable e) {
            System.out.println(name + ": " + e.toString().replaceAll(" @[0-9a-f]+", ""));
        }
    }

    /** Prints the result, or only the class of the error. */
    public static void showKind(String name, Case body) {
        try {
            System.out.println(name + ": " + body.run());
        } catch (Throwable e) {
            System.out.println(name + ": " + e.getClass().getName());
        }
    }
}
