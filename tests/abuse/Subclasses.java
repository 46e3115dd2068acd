import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;

/** Makes new subclasses, each with its own name and loader. */
public final class Subclasses extends ClassLoader {
    /** An instance of a subclass of `parent` whose method `int name()` returns `value`. */
    static <T> T overriding(Class<T> parent, String name, int value) throws ReflectiveOperationException {
        ClassDesc superclass = ClassDesc.of(parent.getName());
        byte[] file = ClassFile.of().build(ClassDesc.of("Made" + value), builder -> builder
            .withFlags(ACC_PUBLIC).withSuperclass(superclass)
            .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(superclass, INIT_NAME, MTD_void).return_())
            .withMethodBody(name, MethodTypeDesc.of(CD_int), ACC_PUBLIC, code -> code.loadConstant(value).ireturn()));
        return new Subclasses().defineClass(null, file, 0, file.length).asSubclass(parent).getConstructor().newInstance();
    }
}
