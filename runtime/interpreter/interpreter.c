// The interpreter: one loop that runs a whole chain of portable frames without recursion.
//
// The loop keeps the innermost frame's pc and stack top in registers. SAVE writes them back, and must come
// before anything that can collect, throw or walk the stack. Each instruction ends by jumping to the next
// one's label, so the processor predicts each such jump on its own. Instructions that name a constant are
// linked on their first run; see sites.h.
#include "runtime/classes/resolve.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/activation.h"
#include "runtime/interpreter/arithmetic.h"
#include "runtime/interpreter/observer.h"

#include <math.h>
#include <string.h>

bool (*interpreter_observer)(Thread *thread, const Frame *frame, uint32_t bci);

static inline float get_float(const Slot *slot) {
    return (Value){.i = (int32_t)*slot}.f;
}

static inline double get_double(const Slot *slots) {
    return (Value){.j = slots_get_long(slots)}.d;
}

static inline void set_int(Slot *slot, int32_t value) {
    *slot = (uint32_t)value;
}

static inline void set_float(Slot *slot, float value) {
    set_int(slot, (Value){.f = value}.i);
}

static inline void set_double(Slot *slots, double value) {
    slots_set_long(slots, (Value){.d = value}.j);
}

static inline void set_reference(Slot *slot, Ref value) {
    *slot = slot_of_ref(value);
}

// Pops a value into a field of any type. Returns the new stack top.
static inline Slot *put_field(Ref object, const Site *site, Slot *top) {
    top -= 1 + type_is_wide(site->type);
    value_store((char *)object_at(object) + site->index, site->type, slots_get(top, site->type));
    if (site->type == TYPE_REFERENCE)
        card_mark(object_at(object));
    if (site->is_volatile)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return top;
}

static inline Slot *get_field(Ref object, const Site *site, Slot *top) {
    return slots_put(top, site->type, value_load((char *)object_at(object) + site->index, site->type));
}

// Inserts a copy of the top `count` slots under the `depth` slots below them.
static inline Slot *duplicate(Slot *top, int count, int depth) {
    for (int i = 1; i <= count + depth; i++)
        top[count - i] = top[-i];
    for (int i = 0; i < count && depth > 0; i++)
        top[i - count - depth] = top[i];
    return top + count;
}

static int32_t switch_offset(const Frame *frame, const uint8_t *pc, int32_t key) {
    const uint8_t *code = frame->state->code;
    const uint8_t *operands = bytecode_switch_operands(code, (uint32_t)(pc - code));
    if (*pc == BYTECODE_TABLESWITCH) {
        int32_t low = (int32_t)read_u32(operands + 4), high = (int32_t)read_u32(operands + 8);
        return (int32_t)read_u32(key < low || key > high ? operands
                                                         : operands + 12 + 4 * ((ptrdiff_t)key - low));
    }
    for (size_t low = 0, high = read_u32(operands + 4); low < high;) {
        size_t middle = (low + high) / 2;
        int32_t match = (int32_t)read_u32(operands + 8 + 8 * middle);
        if (key == match)
            return (int32_t)read_u32(operands + 12 + 8 * middle);
        if (key < match)
            high = middle;
        else
            low = middle + 1;
    }
    return (int32_t)read_u32(operands);
}

// Runs a wide instruction other than ret, and returns the new stack top.
static Slot *run_wide(const uint8_t *pc, Slot *locals, Slot *top) {
    Slot *local = locals + read_u16(pc + 2);
    const BytecodeInfo *info = &bytecode_info[pc[1]];
    if (pc[1] == BYTECODE_IINC)
        set_int(local, (int32_t)*local + (int16_t)read_u16(pc + 4));
    top -= info->pops;
    memcpy(local, top, info->pops * sizeof(Slot));
    memcpy(top, local, info->pushes * sizeof(Slot));
    return top + info->pushes;
}

static __attribute__((noinline)) Ref new_multi_array(Thread *thread, const Frame *frame) {
    int32_t lengths[UINT8_MAX];
    int dimensions = frame->pc[3];
    for (int i = 0; i < dimensions; i++)
        lengths[i] = (int32_t)thread->java_top[i - dimensions];
    Class *class = resolve_class(thread, frame->method->holder, read_u16(frame->pc + 1));
    return class ? heap_new_multi_array(thread, class, dimensions, lengths) : 0;
}

// The replaced frame that `frame` stands in for since its loop's code deoptimised, or NULL. The loop goes
// back to that frame before it enters code again, so that the stack does not grow with each deoptimisation.
static Frame *original_frame(const Frame *frame) {
    Frame *original = frame->caller && frame->caller->kind == FRAME_MAPPED ? frame->caller->caller : NULL;
    return original && original->kind == FRAME_REPLACED && !original->pc ? original : NULL;
}

// At a loop header: polls, and finishes the method in compiled code if there is some. Returns whether it did.
static __attribute__((noinline)) bool continue_compiled(Thread *thread, Frame *frame, Value *result) {
    thread_poll(thread);
    if (frame->state->loops < frame->state->loop_limit || !hooks.loop_is_hot ||
        thread->java_top != frame_operands(frame))
        return false;
    Method *method = frame->method;
    const void *code = hooks.loop_is_hot(thread, method, frame_bci(frame));
    if (!code)
        return false;
    Frame *original = original_frame(frame);
    if (original) {
        memcpy(original->locals, frame->locals, method->max_locals * sizeof(Slot));
        original->pc = frame->pc;
        original->kind = FRAME_INTERPRETED;
        frame->state->loop_limit = 0;
        *result = (Value){0};
        return true;
    }
    // The frame stays for its lock, but must not keep alive what the loop lets go of.
    Slot locals[method->max_locals + 1];
    memcpy(locals, frame->locals, method->max_locals * sizeof(Slot));
    memset(frame->locals, 0, method->max_locals * sizeof(Slot));
    frame->kind = FRAME_REPLACED;
    *result = hooks.enter_loop(thread, method, code, locals);
    return frame->kind == FRAME_REPLACED;
}

// The formatter does not know that these macros make labels.
// clang-format off
#define CASE(name) label_##name
#define DISPATCH() goto *table[*pc]
#define NEXT(length) do { pc += (length); DISPATCH(); } while (0)
#define SAVE() (frame->pc = pc, thread->java_top = top)
#define LOAD() (pc = frame->pc, locals = frame->locals, sites = frame->state->sites)
#define THROW(function, ...) do { SAVE(); function(thread, ##__VA_ARGS__); goto exception; } while (0)
#define REQUIRE(reference) do { if (UNLIKELY(!(reference))) goto null_pointer; } while (0)
#define JUMP(distance) do { offset = (distance); pc += offset; if (offset <= 0) goto back_edge; DISPATCH(); } while (0)
#define BRANCH(pops, condition) do { top -= (pops); if (condition) JUMP((int16_t)read_u16(pc + 1)); NEXT(3); } while (0)

// The operand `depth` slots below the top.
#define INT(depth) ((int32_t)top[-(depth)])
#define REFERENCE(depth) ((Ref)top[-(depth)])
#define FLOAT(depth) get_float(top - (depth))
#define LONG(depth) slots_get_long(top - (depth))
#define DOUBLE(depth) get_double(top - (depth))
// Ends an instruction of length 1 that replaces `pops` slots with a value.
#define GIVE(set, pushes, pops, value) do { set(top - (pops), value); top += (pushes) - (pops); NEXT(1); } while (0)
#define GIVE_INT(pops, value) GIVE(set_int, 1, pops, value)
#define GIVE_REFERENCE(pops, value) GIVE(set_reference, 1, pops, value)
#define GIVE_FLOAT(pops, value) GIVE(set_float, 1, pops, value)
#define GIVE_LONG(pops, value) GIVE(slots_set_long, 2, pops, value)
#define GIVE_DOUBLE(pops, value) GIVE(set_double, 2, pops, value)

// Slots carry their own tags, so loads and stores only differ in width.
#define LOAD_1(local, length) do { *top++ = locals[local]; NEXT(length); } while (0)
#define LOAD_2(local, length) do { top[0] = locals[local]; top[1] = locals[(local) + 1]; top += 2; NEXT(length); } while (0)
#define STORE_1(local, length) do { locals[local] = *--top; NEXT(length); } while (0)
#define STORE_2(local, length) do { top -= 2; locals[local] = top[0]; locals[(local) + 1] = top[1]; NEXT(length); } while (0)
#define LOCAL_CASES(suffix, local, length) \
    CASE(ILOAD##suffix): CASE(FLOAD##suffix): CASE(ALOAD##suffix): LOAD_1(local, length); \
    CASE(LLOAD##suffix): CASE(DLOAD##suffix): LOAD_2(local, length); \
    CASE(ISTORE##suffix): CASE(FSTORE##suffix): CASE(ASTORE##suffix): STORE_1(local, length); \
    CASE(LSTORE##suffix): CASE(DSTORE##suffix): STORE_2(local, length)

// Checks the array at `depth` and the index above it, for ELEMENT.
#define CHECK_ELEMENT(depth) do { \
        object = REFERENCE(depth); \
        offset = INT((depth) - 1); \
        REQUIRE(object); \
        if (UNLIKELY((uint32_t)offset >= (uint32_t)array_length(object))) goto out_of_bounds; \
    } while (0)
#define ELEMENT(Type) ARRAY_DATA(Type, object)[offset]
#define STORE_ELEMENT(Type, depth, value) do { CHECK_ELEMENT(depth); ELEMENT(Type) = (Type)(value); top -= (depth); NEXT(1); } while (0)
#define CHECK_DIVISOR(divisor) do { if (UNLIKELY((divisor) == 0)) THROW(throw_division_by_zero); } while (0)
// Sets `site`, and `object` to the checked operand at `depth`, which may depend on the site.
#define SITE_AND_OBJECT(depth) do { site = site_at(sites, pc); object = REFERENCE(depth); REQUIRE(object); } while (0)
#define ALLOCATE(pops, length, allocation) do { \
        SAVE(); \
        object = (allocation); \
        if (UNLIKELY(!object)) goto exception; \
        top -= (pops); \
        *top++ = slot_of_ref(object); \
        NEXT(length); \
    } while (0)

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one function by design
Value interpreter_run(Thread *thread, const Frame *boundary) {
    static const void *const labels[] = {
#define X(name, ...) &&label_##name,
        BYTECODES(X) QUICK_BYTECODES(X)
#undef X
    };
    static const void *const observed_labels[COUNT_OF(labels)] = {[0 ... COUNT_OF(labels) - 1] = &&observe};
    const void *const *const table = interpreter_observer ? observed_labels : labels;
    Frame *frame = thread->frame;
    Slot *top = thread->java_top, *locals;
    const uint8_t *pc;
    Site *sites, *site;
    Method *callee;
    Ref object;
    int32_t offset;
    Value result;
    LOAD();
    if (thread->exception)
        goto exception;
    DISPATCH();

    observe:
        SAVE();
        if (!interpreter_observer(thread, frame, frame_bci(frame)))
            goto unwind;
        goto *labels[*pc];

    // Constants
    CASE(NOP): NEXT(1);
    CASE(ACONST_NULL): GIVE_REFERENCE(0, 0);
    CASE(ICONST_M1): CASE(ICONST_0): CASE(ICONST_1): CASE(ICONST_2): CASE(ICONST_3): CASE(ICONST_4):
    CASE(ICONST_5): GIVE_INT(0, *pc - BYTECODE_ICONST_0);
    CASE(LCONST_0): CASE(LCONST_1): GIVE_LONG(0, *pc - BYTECODE_LCONST_0);
    CASE(FCONST_0): CASE(FCONST_1): CASE(FCONST_2): GIVE_FLOAT(0, (float)(*pc - BYTECODE_FCONST_0));
    CASE(DCONST_0): CASE(DCONST_1): GIVE_DOUBLE(0, *pc - BYTECODE_DCONST_0);
    CASE(BIPUSH): set_int(top++, (int8_t)pc[1]); NEXT(2);
    CASE(SIPUSH): set_int(top++, (int16_t)read_u16(pc + 1)); NEXT(3);
    CASE(LDC_STRING): set_reference(top++, *(Root)frame->method->holder->resolved[pc[1]]); NEXT(2);
    CASE(LDC_W_STRING): set_reference(top++, *(Root)frame->method->holder->resolved[read_u16(pc + 1)]); NEXT(3);
    CASE(LDC): CASE(LDC_W): CASE(LDC2_W):
        SAVE();
        top = site_push_constant(thread, frame->method, frame_bci(frame));
        if (!top)
            goto exception;
        NEXT(frame->method->code[frame_bci(frame)] == BYTECODE_LDC ? 2 : 3);

    // Local variables and the operand stack
    LOCAL_CASES(, pc[1], 2);
    LOCAL_CASES(_0, 0, 1);
    LOCAL_CASES(_1, 1, 1);
    LOCAL_CASES(_2, 2, 1);
    LOCAL_CASES(_3, 3, 1);
    CASE(IINC): set_int(locals + pc[1], (int32_t)locals[pc[1]] + (int8_t)pc[2]); NEXT(3);
    CASE(WIDE):
        if (pc[1] == BYTECODE_RET)
            JUMP((int32_t)(frame->state->code + locals[read_u16(pc + 2)] - pc));
        top = run_wide(pc, locals, top);
        NEXT(pc[1] == BYTECODE_IINC ? 6 : 4);
    CASE(POP): top -= 1; NEXT(1);
    CASE(POP2): top -= 2; NEXT(1);
    CASE(DUP): top = duplicate(top, 1, 0); NEXT(1);
    CASE(DUP_X1): top = duplicate(top, 1, 1); NEXT(1);
    CASE(DUP_X2): top = duplicate(top, 1, 2); NEXT(1);
    CASE(DUP2): top = duplicate(top, 2, 0); NEXT(1);
    CASE(DUP2_X1): top = duplicate(top, 2, 1); NEXT(1);
    CASE(DUP2_X2): top = duplicate(top, 2, 2); NEXT(1);
    CASE(SWAP): top = duplicate(top, 1, 1) - 1; NEXT(1);

    // Arrays
    CASE(ARRAYLENGTH): REQUIRE(REFERENCE(1)); GIVE_INT(1, array_length(REFERENCE(1)));
    CASE(IALOAD): CASE(FALOAD): CHECK_ELEMENT(2); GIVE_INT(2, ELEMENT(int32_t));
    CASE(LALOAD): CASE(DALOAD): CHECK_ELEMENT(2); GIVE_LONG(2, ELEMENT(int64_t));
    CASE(AALOAD): CHECK_ELEMENT(2); GIVE_REFERENCE(2, ELEMENT(Ref));
    CASE(BALOAD): CHECK_ELEMENT(2); GIVE_INT(2, ELEMENT(int8_t));
    CASE(CALOAD): CHECK_ELEMENT(2); GIVE_INT(2, ELEMENT(uint16_t));
    CASE(SALOAD): CHECK_ELEMENT(2); GIVE_INT(2, ELEMENT(int16_t));
    CASE(IASTORE): CASE(FASTORE): STORE_ELEMENT(int32_t, 3, INT(1));
    CASE(LASTORE): CASE(DASTORE): STORE_ELEMENT(int64_t, 4, LONG(2));
    CASE(CASTORE): CASE(SASTORE): STORE_ELEMENT(int16_t, 3, INT(1));
    CASE(BASTORE): STORE_ELEMENT(int8_t, 3, object_class(object)->element_type == TYPE_BOOLEAN ? INT(1) & 1 : INT(1));
    CASE(AASTORE):
        CHECK_ELEMENT(3);
        if (REFERENCE(1) && !class_is_subtype(object_class(REFERENCE(1)), object_class(object)->component))
            THROW(throw_array_store, object_class(REFERENCE(1)));
        array_set_ref(object, offset, REFERENCE(1));
        top -= 3;
        NEXT(1);

    // Arithmetic. The build makes signed overflow wrap.
    CASE(IADD): GIVE_INT(2, INT(2) + INT(1));
    CASE(ISUB): GIVE_INT(2, INT(2) - INT(1));
    CASE(IMUL): GIVE_INT(2, INT(2) * INT(1));
    CASE(IDIV): CHECK_DIVISOR(INT(1)); GIVE_INT(2, (int32_t)java_divide(INT(2), INT(1)));
    CASE(IREM): CHECK_DIVISOR(INT(1)); GIVE_INT(2, (int32_t)java_remainder(INT(2), INT(1)));
    CASE(INEG): GIVE_INT(1, -INT(1));
    CASE(ISHL): GIVE_INT(2, (int32_t)((uint32_t)INT(2) << (INT(1) & 31)));
    CASE(ISHR): GIVE_INT(2, INT(2) >> (INT(1) & 31));
    CASE(IUSHR): GIVE_INT(2, (int32_t)((uint32_t)INT(2) >> (INT(1) & 31)));
    CASE(IAND): GIVE_INT(2, INT(2) & INT(1));
    CASE(IOR): GIVE_INT(2, INT(2) | INT(1));
    CASE(IXOR): GIVE_INT(2, INT(2) ^ INT(1));
    CASE(LADD): GIVE_LONG(4, LONG(4) + LONG(2));
    CASE(LSUB): GIVE_LONG(4, LONG(4) - LONG(2));
    CASE(LMUL): GIVE_LONG(4, LONG(4) * LONG(2));
    CASE(LDIV): CHECK_DIVISOR(LONG(2)); GIVE_LONG(4, java_divide(LONG(4), LONG(2)));
    CASE(LREM): CHECK_DIVISOR(LONG(2)); GIVE_LONG(4, java_remainder(LONG(4), LONG(2)));
    CASE(LNEG): GIVE_LONG(2, -LONG(2));
    CASE(LSHL): GIVE_LONG(3, (int64_t)((uint64_t)LONG(3) << (INT(1) & 63)));
    CASE(LSHR): GIVE_LONG(3, LONG(3) >> (INT(1) & 63));
    CASE(LUSHR): GIVE_LONG(3, (int64_t)((uint64_t)LONG(3) >> (INT(1) & 63)));
    CASE(LAND): GIVE_LONG(4, LONG(4) & LONG(2));
    CASE(LOR): GIVE_LONG(4, LONG(4) | LONG(2));
    CASE(LXOR): GIVE_LONG(4, LONG(4) ^ LONG(2));
    CASE(FADD): GIVE_FLOAT(2, FLOAT(2) + FLOAT(1));
    CASE(FSUB): GIVE_FLOAT(2, FLOAT(2) - FLOAT(1));
    CASE(FMUL): GIVE_FLOAT(2, FLOAT(2) * FLOAT(1));
    CASE(FDIV): GIVE_FLOAT(2, FLOAT(2) / FLOAT(1));
    CASE(FREM): GIVE_FLOAT(2, fmodf(FLOAT(2), FLOAT(1)));
    CASE(FNEG): GIVE_FLOAT(1, -FLOAT(1));
    CASE(DADD): GIVE_DOUBLE(4, DOUBLE(4) + DOUBLE(2));
    CASE(DSUB): GIVE_DOUBLE(4, DOUBLE(4) - DOUBLE(2));
    CASE(DMUL): GIVE_DOUBLE(4, DOUBLE(4) * DOUBLE(2));
    CASE(DDIV): GIVE_DOUBLE(4, DOUBLE(4) / DOUBLE(2));
    CASE(DREM): GIVE_DOUBLE(4, fmod(DOUBLE(4), DOUBLE(2)));
    CASE(DNEG): GIVE_DOUBLE(2, -DOUBLE(2));
    CASE(SQUARE_ROOT): set_double(top - 2, __builtin_sqrt(DOUBLE(2))); NEXT(3);
    CASE(FUSED_FLOAT): set_float(top - 3, fmaf(FLOAT(3), FLOAT(2), FLOAT(1))); top -= 2; NEXT(3);
    CASE(FUSED_DOUBLE): set_double(top - 6, fma(DOUBLE(6), DOUBLE(4), DOUBLE(2))); top -= 4; NEXT(3);
    CASE(I2L): GIVE_LONG(1, INT(1));
    CASE(I2F): GIVE_FLOAT(1, (float)INT(1));
    CASE(I2D): GIVE_DOUBLE(1, INT(1));
    CASE(L2I): top -= 1; NEXT(1);
    CASE(L2F): GIVE_FLOAT(2, (float)LONG(2));
    CASE(L2D): GIVE_DOUBLE(2, (double)LONG(2));
    CASE(F2I): GIVE_INT(1, java_double_to_int(FLOAT(1)));
    CASE(F2L): GIVE_LONG(1, java_double_to_long(FLOAT(1)));
    CASE(F2D): GIVE_DOUBLE(1, FLOAT(1));
    CASE(D2I): GIVE_INT(2, java_double_to_int(DOUBLE(2)));
    CASE(D2L): GIVE_LONG(2, java_double_to_long(DOUBLE(2)));
    CASE(D2F): GIVE_FLOAT(2, (float)DOUBLE(2));
    CASE(I2B): GIVE_INT(1, (int8_t)INT(1));
    CASE(I2C): GIVE_INT(1, (uint16_t)INT(1));
    CASE(I2S): GIVE_INT(1, (int16_t)INT(1));
    CASE(LCMP): GIVE_INT(4, (LONG(4) > LONG(2)) - (LONG(4) < LONG(2)));
    CASE(FCMPL): GIVE_INT(2, java_compare(FLOAT(2), FLOAT(1), -1));
    CASE(FCMPG): GIVE_INT(2, java_compare(FLOAT(2), FLOAT(1), 1));
    CASE(DCMPL): GIVE_INT(4, java_compare(DOUBLE(4), DOUBLE(2), -1));
    CASE(DCMPG): GIVE_INT(4, java_compare(DOUBLE(4), DOUBLE(2), 1));

    // Control. BRANCH pops first, so its operands are at depths 0 and -1.
    CASE(IFEQ): CASE(IFNULL): BRANCH(1, INT(0) == 0);
    CASE(IFNE): CASE(IFNONNULL): BRANCH(1, INT(0) != 0);
    CASE(IFLT): BRANCH(1, INT(0) < 0);
    CASE(IFGE): BRANCH(1, INT(0) >= 0);
    CASE(IFGT): BRANCH(1, INT(0) > 0);
    CASE(IFLE): BRANCH(1, INT(0) <= 0);
    CASE(IF_ICMPEQ): CASE(IF_ACMPEQ): BRANCH(2, INT(0) == INT(-1));
    CASE(IF_ICMPNE): CASE(IF_ACMPNE): BRANCH(2, INT(0) != INT(-1));
    CASE(IF_ICMPLT): BRANCH(2, INT(0) < INT(-1));
    CASE(IF_ICMPGE): BRANCH(2, INT(0) >= INT(-1));
    CASE(IF_ICMPGT): BRANCH(2, INT(0) > INT(-1));
    CASE(IF_ICMPLE): BRANCH(2, INT(0) <= INT(-1));
    CASE(GOTO): JUMP((int16_t)read_u16(pc + 1));
    CASE(GOTO_W): JUMP((int32_t)read_u32(pc + 1));
    CASE(JSR): *top++ = (Slot)(pc + 3 - frame->state->code); JUMP((int16_t)read_u16(pc + 1));
    CASE(JSR_W): *top++ = (Slot)(pc + 5 - frame->state->code); JUMP((int32_t)read_u32(pc + 1));
    CASE(RET): JUMP((int32_t)(frame->state->code + locals[pc[1]] - pc));
    CASE(TABLESWITCH): CASE(LOOKUPSWITCH): top--; JUMP(switch_offset(frame, pc, INT(0)));
    back_edge:
        if (LIKELY((!interpreter_counts() || ++frame->state->loops < frame->state->loop_limit) && !thread_poll_is_pending(thread)))
            DISPATCH();
        SAVE();
        if (!continue_compiled(thread, frame, &result)) {
            pc = frame->pc;
            DISPATCH();
        }
        if (thread->exception)
            goto unwind;
        goto leave;

    // Instructions that are not linked yet. A test of null must not resolve its class.
    CASE(CHECKCAST): if (!REFERENCE(1)) NEXT(3); goto link;
    CASE(INSTANCEOF): if (!REFERENCE(1)) { top[-1] = 0; NEXT(3); } goto link;
    CASE(GETSTATIC): CASE(PUTSTATIC): CASE(GETFIELD): CASE(PUTFIELD): CASE(INVOKEVIRTUAL): CASE(INVOKESPECIAL):
    CASE(INVOKESTATIC): CASE(INVOKEINTERFACE): CASE(INVOKEDYNAMIC): CASE(NEW): CASE(ANEWARRAY):
    link: {
        SAVE();
        uint8_t quick = site_link(thread, frame->method, frame_bci(frame));
        if (quick == BYTECODE_NOP)
            goto exception;
        goto *labels[quick];
    }

    // Fields
    CASE(GET_WORD): SITE_AND_OBJECT(1); top[-1] = OBJECT_FIELD(uint32_t, object, site->index); NEXT(3);
    CASE(GET_REFERENCE): SITE_AND_OBJECT(1); set_reference(top - 1, object_get_ref(object, site->index)); NEXT(3);
    CASE(GET_WIDE): SITE_AND_OBJECT(1); slots_set_long(top++ - 1, OBJECT_FIELD(volatile int64_t, object, site->index)); NEXT(3);
    CASE(GET_NARROW): SITE_AND_OBJECT(1); get_field(object, site, top - 1); NEXT(3);
    CASE(PUT_WORD): SITE_AND_OBJECT(2); OBJECT_FIELD(int32_t, object, site->index) = INT(1); top -= 2; NEXT(3);
    CASE(PUT_REFERENCE): SITE_AND_OBJECT(2); object_set_ref(object, site->index, REFERENCE(1)); top -= 2; NEXT(3);
    CASE(PUT_ANY): SITE_AND_OBJECT(2 + type_is_wide(site->type)); top = put_field(object, site, top) - 1; NEXT(3);
    CASE(GET_STATIC_REFERENCE): site = site_at(sites, pc); set_reference(top++, object_get_ref(*site->root, site->index)); NEXT(3);
    CASE(GET_STATIC): site = site_at(sites, pc); top = get_field(*site->root, site, top); NEXT(3);
    CASE(PUT_STATIC): site = site_at(sites, pc); top = put_field(*site->root, site, top); NEXT(3);

    // Objects
    CASE(NEW_LINKED): ALLOCATE(0, 3, heap_new_object(thread, site_at(sites, pc)->class));
    CASE(NEWARRAY): ALLOCATE(1, 2, heap_new_array(thread, class_primitive_array(pc[1]), INT(1)));
    CASE(ANEWARRAY_LINKED): ALLOCATE(1, 3, heap_new_array(thread, site_at(sites, pc)->class, INT(1)));
    CASE(MULTIANEWARRAY): ALLOCATE(pc[3], 4, new_multi_array(thread, frame));
    CASE(CHECKCAST_LINKED):
        site = site_at(sites, pc);
        if (REFERENCE(1) && UNLIKELY(!class_is_subtype(object_class(REFERENCE(1)), site->class)))
            THROW(throw_class_cast, object_class(REFERENCE(1)), site->class);
        NEXT(3);
    CASE(INSTANCEOF_LINKED):
        top[-1] = REFERENCE(1) && class_is_subtype(object_class(REFERENCE(1)), site_at(sites, pc)->class);
        NEXT(3);
    CASE(MONITORENTER): REQUIRE(REFERENCE(1)); SAVE(); monitor_enter(thread, REFERENCE(1)); top--; NEXT(1);
    CASE(MONITOREXIT):
        REQUIRE(REFERENCE(1));
        if (UNLIKELY(!monitor_exit(thread, REFERENCE(1))))
            THROW(throw_illegal_monitor_state);
        top--;
        NEXT(1);

    // Calls
    CASE(CALL_STATIC): callee = site_at(sites, pc)->method; goto call;
    CASE(CALL_DIRECT): SITE_AND_OBJECT(site->argument_slots); callee = site->method; goto call;
    CASE(CALL_HANDLE): SITE_AND_OBJECT(site->argument_slots); // and on
    CASE(CALL_APPENDIX):
        site = site_at(sites, pc);
        set_reference(top++, *site->root);
        callee = site->method;
        goto call;
    CASE(CALL_CHECKED):
        SITE_AND_OBJECT(site->argument_slots);
        if (!class_is_subtype(object_class(object), site->named_class))
            THROW(throw_not_implemented, object_class(object), site->named_class);
        callee = site->index < 0 ? site->method : method_from_id(object_class(object)->vtable[site->index]);
        goto call;
    CASE(CALL_INTERFACE): {
        SITE_AND_OBJECT(site->argument_slots);
        const Class *class = object_class(object), *interface = site->method->holder;
        const uint32_t *methods = class_interface_methods(class, interface);
        if (UNLIKELY(!methods || (site->named_class != interface && !class_is_subtype(class, site->named_class))))
            THROW(throw_not_implemented, class, site->named_class);
        callee = method_from_id(methods[site->index]);
        goto call;
    }
    CASE(CALL_VIRTUAL):
        SITE_AND_OBJECT(site->argument_slots);
        callee = method_from_id(object_class(object)->vtable[site->index]);
    call: {
        // The common case of activation_begin, kept in line: a plain method that has been interpreted before.
        MethodState *state = method_state_if_any(callee);
        frame->pc = pc;
        if (LIKELY(state && state->code && state->calls + 1 < state->call_limit &&
                   *method_entry(callee) == method_interpreter_entry() &&
                   !(callee->access_flags & ACC_SYNCHRONIZED) && !thread_poll_is_pending(thread) &&
                   top + callee->max_locals + FRAME_SLOTS + callee->max_stack <= thread->java_limit)) {
            if (interpreter_counts())
                state->calls++;
            locals = top - callee->argument_slots;
            for (volatile Slot *local = top; local < locals + callee->max_locals; local++)
                *local = 0; // volatile keeps this short loop from becoming a call of memset
            frame = frame_push(thread, callee, state, locals);
            top = frame_operands(frame);
            pc = state->code;
            sites = state->sites;
            DISPATCH();
        }
        thread->java_top = top;
        Value outcome;
        Frame *entered = activation_begin(thread, callee, &outcome);
        top = thread->java_top;
        if (entered) {
            frame = entered;
            LOAD();
            DISPATCH();
        }
        if (thread->exception)
            goto exception;
        if (callee->return_type != TYPE_VOID)
            top = slots_put(top, callee->return_type, outcome);
        NEXT(site_at(sites, pc)->length);
    }

    // Returns
    CASE(SHORTCUT):
        if (!sites->shortcut(locals, &result.i))
            goto *labels[frame->method->code[0]];
        result.j = (uint32_t)result.i;
        goto leave;
    CASE(IRETURN_NARROW): {
        Value narrowed = {0};
        value_store(&narrowed, frame->method->return_type, (Value){.i = INT(1)});
        set_int(top - 1, value_load(&narrowed, frame->method->return_type).i);
    } // and on
    CASE(IRETURN): CASE(FRETURN): CASE(ARETURN):
        if (UNLIKELY(frame->lock || frame->caller == boundary))
            goto leave_with_operand;
        {
            Slot value = top[-1];
            thread->frame = frame = frame->caller;
            top = locals;
            *top++ = value;
        }
        LOAD();
        NEXT(site_at(sites, pc)->length);
    CASE(RETURN):
        if (UNLIKELY(frame->lock || frame->caller == boundary))
            goto leave_with_operand;
        thread->frame = frame = frame->caller;
        top = locals;
        LOAD();
        NEXT(site_at(sites, pc)->length);
    CASE(LRETURN): CASE(DRETURN):
    leave_with_operand:
        result = slots_get(top - 1 - type_is_wide(frame->method->return_type), frame->method->return_type);
    leave:
        if (UNLIKELY(frame->lock)) {
            SAVE();
            if (!frame_unlock(thread, frame))
                goto unwind;
        }
        callee = frame->method;
        top = locals;
        thread->frame = frame = frame->caller;
        if (frame == boundary) {
            thread->java_top = top;
            return result;
        }
        if (callee->return_type != TYPE_VOID)
            top = slots_put(top, callee->return_type, result);
        LOAD();
        NEXT(site_at(sites, pc)->length);

    // Exceptions
    null_pointer: THROW(throw_null_pointer);
    out_of_bounds: THROW(throw_index_out_of_bounds, offset, array_length(object));
    CASE(ATHROW):
        REQUIRE(REFERENCE(1));
        SAVE();
        thread->exception = REFERENCE(1);
    exception:
        thread->java_top = top = frame_operands(frame);
        offset = exception_find_handler(thread, frame->method, frame_bci(frame));
        if (offset >= 0) {
            set_reference(top++, thread->exception);
            thread->exception = 0;
            pc = frame->state->code + offset;
            DISPATCH();
        }
    unwind:
        if (frame->lock)
            frame_unlock(thread, frame);
        thread->java_top = locals;
        thread->frame = frame = frame->caller;
        if (frame == boundary)
            return (Value){0};
        LOAD();
        goto exception;
}
// clang-format on
