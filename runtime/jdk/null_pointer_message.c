// The message of a NullPointerException that an instruction threw: what it could not do, and which expression
// was null. It is worked out from the bytecode when someone asks for it.
//
// A forward analysis finds, for each operand slot before each instruction, the instruction that pushed it.
// The expression is then printed by following those sources backwards.
#include "runtime/classes/bytecode.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/jdk/backtrace.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNKNOWN_SOURCE = UINT16_MAX, MAXIMUM_DETAIL = 5, TRACKED_LOCALS = 64, MAXIMUM_SOURCES = 1 << 22 };

typedef struct Operands {
    uint64_t written_locals; // a parameter that may have been assigned is called a local
    uint32_t depth;
    bool is_queued;
    uint16_t sources[];
} Operands;

typedef struct Analysis {
    const Method *method;
    Operands **before; // by bci; NULL where nothing reaches
    VECTOR(uint32_t) queue;
    size_t source_count;
    FILE *output;
} Analysis;

static MemberConstant member_at(const Method *method, uint32_t bci) {
    return constant_member(method->holder, read_u16(method->code + bci + 1));
}

static int type_slots(const char *descriptor) {
    BasicType type = descriptor_type(descriptor);
    return type == TYPE_VOID ? 0 : 1 + type_is_wide(type);
}

static const BytecodeInfo *info_of(const uint8_t *pc) {
    return &bytecode_info[*pc == BYTECODE_WIDE ? pc[1] : *pc];
}

static unsigned pushes_of(const Method *method, uint32_t bci) {
    const uint8_t *pc = method->code + bci;
    if (info_of(pc)->pushes >= 0)
        return (unsigned)info_of(pc)->pushes;
    if (*pc == BYTECODE_PUTSTATIC || *pc == BYTECODE_PUTFIELD)
        return 0;
    const char *descriptor = member_at(method, bci).descriptor->text;
    return type_slots(*descriptor == '(' ? descriptor_return_type(descriptor) : descriptor);
}

static unsigned pops_of(const Method *method, uint32_t bci) {
    const uint8_t *pc = method->code + bci;
    switch (*pc) {
    case BYTECODE_MULTIANEWARRAY: return pc[3];
    case BYTECODE_GETSTATIC: return 0;
    case BYTECODE_GETFIELD: return 1;
    case BYTECODE_PUTSTATIC:
    case BYTECODE_PUTFIELD:
        return type_slots(member_at(method, bci).descriptor->text) + (*pc == BYTECODE_PUTFIELD);
    case BYTECODE_INVOKESTATIC:
    case BYTECODE_INVOKEDYNAMIC: return descriptor_parameter_slots(member_at(method, bci).descriptor->text);
    case BYTECODE_INVOKEVIRTUAL:
    case BYTECODE_INVOKESPECIAL:
    case BYTECODE_INVOKEINTERFACE:
        return descriptor_parameter_slots(member_at(method, bci).descriptor->text) + 1;
    default: return (unsigned)info_of(pc)->pops;
    }
}

// The local that a load (from `first` = iload, `first_short` = iload_0) or a store uses; -1 for anything
// else.
static int local_of(const uint8_t *pc, uint8_t first, uint8_t first_short) {
    enum { TYPES = 5, SHORT_FORMS = 4 };
    uint8_t opcode = *pc == BYTECODE_WIDE ? pc[1] : *pc;
    if (opcode >= first && opcode < first + TYPES)
        return *pc == BYTECODE_WIDE ? read_u16(pc + 2) : pc[1];
    if (opcode >= first_short && opcode < first_short + TYPES * SHORT_FORMS)
        return (opcode - first_short) % SHORT_FORMS;
    return -1;
}

static void flow_to(Analysis *analysis, uint32_t bci, const Operands *operands) {
    Operands *known = analysis->before[bci];
    bool changed = !known;
    if (!known) {
        size_t size = sizeof *operands + operands->depth * sizeof *operands->sources;
        known = analysis->before[bci] = memcpy(allocate_zeroed(size), operands, size);
        known->is_queued = false;
        analysis->source_count += operands->depth;
    }
    changed |= (operands->written_locals & ~known->written_locals) != 0;
    known->written_locals |= operands->written_locals;
    for (uint32_t i = 0; i < known->depth && i < operands->depth; i++) {
        if (known->sources[i] != operands->sources[i] && known->sources[i] != UNKNOWN_SOURCE) {
            known->sources[i] = UNKNOWN_SOURCE;
            changed = true;
        }
    }
    if (changed && !known->is_queued) {
        known->is_queued = true;
        VECTOR_PUSH(analysis->queue, bci);
    }
}

static void apply(const Method *method, uint32_t bci, Operands *operands) {
    const uint8_t *pc = method->code + bci;
    unsigned pops = pops_of(method, bci), pushes = pushes_of(method, bci);
    uint16_t *popped = operands->sources + operands->depth - pops;
    int stored = local_of(pc, BYTECODE_ISTORE, BYTECODE_ISTORE_0);
    if (stored >= 0 && stored < TRACKED_LOCALS)
        operands->written_locals |= (uint64_t)(pops == 2 ? 3 : 1) << stored;
    if (*pc >= BYTECODE_DUP && *pc <= BYTECODE_SWAP) {
        unsigned copied = *pc == BYTECODE_SWAP ? 1 : pushes - pops;
        memmove(popped + copied, popped, pops * sizeof *popped);
        memcpy(popped, popped + pops, copied * sizeof *popped);
    } else if (*pc != BYTECODE_CHECKCAST) {
        for (unsigned i = 0; i < pushes; i++)
            popped[i] = (uint16_t)bci;
    }
    operands->depth += pushes - pops;
}

static void flow_to_successors(Analysis *analysis, uint32_t bci, Operands *operands) {
    const uint8_t *code = analysis->method->code, *pc = code + bci;
    uint32_t next = bci + bytecode_length(code, bci);
    if (*pc == BYTECODE_TABLESWITCH || *pc == BYTECODE_LOOKUPSWITCH) {
        const uint8_t *table = bytecode_switch_operands(code, bci);
        flow_to(analysis, bci + read_u32(table), operands);
        for (table += 12; table < code + next; table += *pc == BYTECODE_TABLESWITCH ? 4 : 8)
            flow_to(analysis, bci + read_u32(table), operands);
        return;
    }
    if ((*pc >= BYTECODE_IFEQ && *pc <= BYTECODE_JSR) || *pc == BYTECODE_IFNULL || *pc == BYTECODE_IFNONNULL)
        flow_to(analysis, bci + (int16_t)read_u16(pc + 1), operands);
    else if (*pc == BYTECODE_GOTO_W || *pc == BYTECODE_JSR_W)
        flow_to(analysis, bci + read_u32(pc + 1), operands);
    operands->depth -= *pc == BYTECODE_JSR || *pc == BYTECODE_JSR_W;
    uint8_t opcode = *pc == BYTECODE_WIDE ? pc[1] : *pc;
    bool stops = opcode == BYTECODE_GOTO || opcode == BYTECODE_GOTO_W || opcode == BYTECODE_ATHROW ||
                 (opcode >= BYTECODE_RET && opcode <= BYTECODE_RETURN);
    if (!stops && next < analysis->method->code_length)
        flow_to(analysis, next, operands);
}

// Returns false if the method is too large to be worth it.
static bool analyze(Analysis *analysis) {
    const Method *method = analysis->method;
    AUTO_FREE Operands *operands =
        allocate_zeroed(sizeof *operands + (method->max_stack + 2) * sizeof(uint16_t));
    flow_to(analysis, 0, operands);
    operands->depth = 1;
    operands->sources[0] = UNKNOWN_SOURCE;
    for (unsigned i = 0; i < method->handler_count; i++)
        flow_to(analysis, method->handlers[i].handler, operands);
    while (analysis->queue.count > 0 && analysis->source_count < MAXIMUM_SOURCES) {
        uint32_t bci = analysis->queue.items[--analysis->queue.count];
        Operands *before = analysis->before[bci];
        before->is_queued = false;
        memcpy(operands, before, sizeof *before + before->depth * sizeof *before->sources);
        apply(method, bci, operands);
        flow_to_successors(analysis, bci, operands);
    }
    return analysis->queue.count == 0;
}

// The two commonest classes go without their package.
static void print_class(FILE *output, const char *name) {
    static const char package[] = "java.lang.";
    AUTO_FREE char *dotted = format_text("%s", name);
    for (char *slash = dotted; (slash = strchr(slash, '/'));)
        *slash = '.';
    size_t length = strcspn(dotted, "[");
    bool is_common =
        length == strlen("java.lang.Object") && (strncmp(dotted, "java.lang.Object", length) == 0 ||
                                                 strncmp(dotted, "java.lang.String", length) == 0);
    fputs(dotted + (is_common ? strlen(package) : 0), output);
}

static void print_member(const Analysis *analysis, uint32_t bci) {
    MemberConstant member = member_at(analysis->method, bci);
    print_class(analysis->output, constant_text(analysis->method->holder, member.owner)->text);
    fprintf(analysis->output, ".%s", member.name->text);
    const char *descriptor = member.descriptor->text;
    if (*descriptor != '(')
        return;
    fputc('(', analysis->output);
    for (const char *parameter = descriptor + 1; *parameter != ')'; parameter = descriptor_skip(parameter)) {
        AUTO_FREE char *name = descriptor_external_name(parameter);
        fputs(parameter == descriptor + 1 ? "" : ", ", analysis->output);
        print_class(analysis->output, name);
    }
    fputc(')', analysis->output);
}

static void print_local(const Analysis *analysis, uint32_t bci, int local, bool is_unassigned) {
    const Method *method = analysis->method;
    const uint8_t *table =
        attribute_find(method->holder, method->code_attributes, "LocalVariableTable", NULL);
    for (size_t i = 0; table && i < read_u16(table); i++) {
        const uint8_t *entry = table + 2 + 10 * i;
        if (read_u16(entry + 8) == local && bci >= read_u16(entry) &&
            bci <= (uint32_t)read_u16(entry) + read_u16(entry + 2)) {
            fputs(constant_utf8(method->holder, read_u16(entry + 4))->text, analysis->output);
            return;
        }
    }
    for (int i = 0, slot = 0; is_unassigned && i < method->argument_count; i++) {
        slot += 1 + type_is_wide(method->argument_types[i]);
        if (local >= slot)
            continue;
        int number = i + method_is_static(method);
        if (number == 0)
            fputs("this", analysis->output);
        else
            fprintf(analysis->output, "<parameter%d>", number);
        return;
    }
    fprintf(analysis->output, "<local%d>", local);
}

static bool is_invoke(uint8_t opcode) {
    return opcode >= BYTECODE_INVOKEVIRTUAL && opcode <= BYTECODE_INVOKEINTERFACE;
}

static uint32_t source_of(const Analysis *analysis, uint32_t bci, unsigned depth) {
    const Operands *operands = analysis->before[bci];
    return operands ? operands->sources[operands->depth - depth] : UNKNOWN_SOURCE;
}

// Prints the operand `depth` slots down before `bci`. Returns false, having printed nothing, if it cannot.
static bool print_operand(const Analysis *analysis, uint32_t bci, unsigned depth, int detail) {
    uint32_t source = source_of(analysis, bci, depth);
    if (source == UNKNOWN_SOURCE || detail == 0)
        return false;
    FILE *output = analysis->output;
    const uint8_t *pc = analysis->method->code + source;
    int local = local_of(pc, BYTECODE_ILOAD, BYTECODE_ILOAD_0);
    if (local >= 0) {
        print_local(analysis, source, local,
                    local < TRACKED_LOCALS && !(analysis->before[bci]->written_locals >> local & 1));
    } else if (*pc == BYTECODE_ACONST_NULL) {
        fputs("null", output);
    } else if (*pc >= BYTECODE_ICONST_M1 && *pc <= BYTECODE_ICONST_5) {
        fprintf(output, "%d", *pc - BYTECODE_ICONST_0);
    } else if (*pc == BYTECODE_BIPUSH || *pc == BYTECODE_SIPUSH) {
        fprintf(output, "%d", *pc == BYTECODE_BIPUSH ? (int8_t)pc[1] : (int16_t)read_u16(pc + 1));
    } else if (*pc == BYTECODE_IALOAD || *pc == BYTECODE_AALOAD) {
        fputs(print_operand(analysis, source, 2, detail - 1) ? "[" : "...[", output);
        fputs(print_operand(analysis, source, 1, detail) ? "]" : "...]", output);
    } else if (*pc == BYTECODE_GETFIELD) {
        fputs(print_operand(analysis, source, 1, detail - 1) ? "." : "", output);
        fputs(member_at(analysis->method, source).name->text, output);
    } else if (*pc == BYTECODE_GETSTATIC || is_invoke(*pc)) {
        print_member(analysis, source);
    } else {
        return false;
    }
    return true;
}

// Returns false if the instruction cannot throw for null, so that the program made the exception itself.
static bool print_action(const Analysis *analysis, uint32_t bci) {
    static const char element_names[][16] = {"int",    "long",         "float", "double",
                                             "object", "byte/boolean", "char",  "short"};
    FILE *output = analysis->output;
    uint8_t opcode = analysis->method->code[bci];
    if (opcode >= BYTECODE_IALOAD && opcode <= BYTECODE_SALOAD) {
        fprintf(output, "Cannot load from %s array", element_names[opcode - BYTECODE_IALOAD]);
    } else if (opcode >= BYTECODE_IASTORE && opcode <= BYTECODE_SASTORE) {
        fprintf(output, "Cannot store to %s array", element_names[opcode - BYTECODE_IASTORE]);
    } else if (opcode == BYTECODE_GETFIELD || opcode == BYTECODE_PUTFIELD) {
        fprintf(output, "Cannot %s field \"%s\"", opcode == BYTECODE_GETFIELD ? "read" : "assign",
                member_at(analysis->method, bci).name->text);
    } else if (opcode == BYTECODE_MONITORENTER || opcode == BYTECODE_MONITOREXIT) {
        fprintf(output, "Cannot %s synchronized block", opcode == BYTECODE_MONITORENTER ? "enter" : "exit");
    } else if (opcode == BYTECODE_ARRAYLENGTH || opcode == BYTECODE_ATHROW) {
        fputs(opcode == BYTECODE_ATHROW ? "Cannot throw exception" : "Cannot read the array length", output);
    } else if (is_invoke(opcode) && opcode != BYTECODE_INVOKESTATIC &&
               member_at(analysis->method, bci).name->text[0] != '<') {
        fputs("Cannot invoke \"", output);
        print_member(analysis, bci);
        fputc('"', output);
    } else {
        return false;
    }
    return true;
}

// Returns where the message ends, which is before the cause if that is not known.
static long print_cause(Analysis *analysis, uint32_t bci) {
    long action_end = ftell(analysis->output);
    unsigned depth = pops_of(analysis->method, bci); // the null is always the deepest operand
    uint32_t source = analyze(analysis) ? source_of(analysis, bci, depth) : UNKNOWN_SOURCE;
    if (source == UNKNOWN_SOURCE)
        return action_end;
    fputs(is_invoke(analysis->method->code[source]) ? " because the return value of \"" : " because \"",
          analysis->output);
    if (!print_operand(analysis, bci, depth, MAXIMUM_DETAIL))
        return action_end;
    fputs("\" is null", analysis->output);
    return ftell(analysis->output);
}

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
    NATIVE_ENTRY(env);
    Activation origin;
    if (!backtrace_origin(jni_ref(exception), &origin) || !origin.method->code)
        return NULL;
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    Analysis analysis = {.method = origin.method,
                         .before = allocate_zeroed(origin.method->code_length * sizeof(Operands *)),
                         .output = open_memstream(&text, &size)};
    CHECK(analysis.output);
    long length = print_action(&analysis, origin.bci) ? print_cause(&analysis, origin.bci) : 0;
    fclose(analysis.output);
    for (uint32_t bci = 0; bci < origin.method->code_length; bci++)
        free(analysis.before[bci]);
    free(analysis.before);
    free(analysis.queue.items);
    return length ? jni_local(thread, string_from_utf8(thread, text, length)) : NULL;
}
