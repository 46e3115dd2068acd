import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.invoke.MethodHandles;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** Control flow that javac never writes: blocks that jump to each other at random, so that loops have many entries. */
public class TangledLoops {
    static final int VALUE = 1, FUEL = 2, OTHER = 3;

    static void writeBody(CodeBuilder code, Random random) {
        Label[] blocks = new Label[3 + random.nextInt(6)];
        for (int i = 0; i < blocks.length; i++)
            blocks[i] = code.newLabel();
        Label done = code.newLabel(), handler = code.newLabel();
        code.iload(VALUE).istore(FUEL).iconst_1().istore(OTHER);
        for (Label block : blocks) {
            code.labelBinding(block).iinc(FUEL, -1).iload(FUEL).ifle(done);
            int target = random.nextBoolean() ? VALUE : OTHER;
            code.iload(VALUE).bipush(31).imul().iload(OTHER).iload(FUEL).bipush(63).iand().idiv().iadd().iload(FUEL).ixor().istore(target);
            code.iload(target).bipush(1 << random.nextInt(5)).iand().ifeq(blocks[random.nextInt(blocks.length)]);
        }
        code.goto_(blocks[random.nextInt(blocks.length)]);
        code.labelBinding(done).iload(VALUE).iload(OTHER).iadd().ireturn();
        code.labelBinding(handler).pop().iinc(OTHER, 5).goto_(blocks[random.nextInt(blocks.length)]);
        code.exceptionCatchAll(blocks[0], done, handler);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        for (int number = 0; number < 24; number++) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of("Tangle" + number), type -> type
                    .withInterfaceSymbols(ClassDesc.of(IntUnaryOperator.class.getName()))
                    .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC, code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                    .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_PUBLIC, code -> writeBody(code, random)));
            var tangle = (IntUnaryOperator) MethodHandles.lookup().defineClass(bytes).getConstructor().newInstance();
            // Every other one gets hot in the middle of its first call.
            int sum = number % 2 == 0 ? tangle.applyAsInt(150_000) : 0;
            for (int turn = 0; turn < 300; turn++)
                sum = sum * 31 + tangle.applyAsInt(turn % 70);
            System.out.println(number + " " + sum);
        }
    }
}
