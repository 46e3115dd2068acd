// The graph as text.
#include "compiler/ssa/edit.h"

#include "compiler/profile/method_profile.h"
#include "compiler/ssa/knowledge.h"
#include "runtime/classes/descriptor.h"

#include <inttypes.h>
#include <stdio.h>

static void print_operand(Node *node) {
    if (!node) {
        printf(" _");
        return;
    }
    node = node_resolve(node);
    Value value = {.j = node->bits};
    if (node->op == OP_OBJECT)
        printf(" <%s>", node->stamp.class->name->text);
    else if (node->op == OP_VIRTUAL_OBJECT)
        printf(" <virtual %s>", node->virtual_object->class->name->text);
    else if (node->op != OP_CONSTANT)
        printf(" v%u", node->id);
    else if (node->type == TYPE_REFERENCE)
        printf(" null");
    else if (type_is_floating(node->type))
        printf(" %g", node->type == TYPE_FLOAT ? value.f : value.d);
    else
        printf(" %" PRId64, node->bits);
}

static void print_details(const Node *node) {
    static const char relations[][4] = {"==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<="};
    switch (node->op) {
    case OP_TEST:
    case OP_SELECT:
    case OP_GUARD:
    case OP_BRANCH: printf(" %s", relations[node->condition]); break;
    case OP_INSTANCE_OF:
    case OP_INTERFACE_METHODS:
    case OP_INITIALIZE:
    case OP_NEW:
    case OP_NEW_ARRAY: printf(" %s", node->class->name->text); break;
    case OP_CALL:
    case OP_CALL_INDIRECT:
        printf(" %s.%s", node->method->holder->name->text, node->method->name->text);
        break;
    case OP_CALL_LEAF:
    case OP_CALL_ROUTINE: printf(" %s", routine_name(node->routine)); break;
    case OP_LOAD_FIELD:
    case OP_STORE_FIELD: printf(" .%s", node->field ? node->field->name->text : ""); break;
    default: break;
    }
    if (node->access)
        printf(" %s", type_name(node->access));
    if (node->offset)
        printf(" +%d", node->offset);
    if (node->flags)
        printf(" flags=%#x", node->flags);
    if (node->op == OP_GUARD || node->op == OP_DEOPTIMIZE)
        printf(" (%s)", trap_reason_name(node->reason));
}

static void print_stamp(const Node *node) {
    Stamp stamp = node->stamp;
    if (node->type == TYPE_REFERENCE && (stamp.class || stamp.is_not_null))
        printf("  : %s%s%s", stamp.is_exact ? "=" : "", stamp.class ? stamp.class->name->text : "",
               stamp.is_not_null ? "!" : "");
    else if (type_is_integer(node->type) && !stamp_within(stamp_of_type(node->type), stamp))
        printf("  : %" PRId64 "..%" PRId64, stamp.low, stamp.high);
}

static void print_node(const Node *node) {
    if (node->type == TYPE_VOID)
        printf("    %s", opcode_infos[node->op].name);
    else
        printf("    %s v%u = %s", type_name(node->type), node->id, opcode_infos[node->op].name);
    for (unsigned i = 0; i < node->input_count; i++)
        print_operand(node->inputs[i]);
    print_details(node);
    print_stamp(node);
    for (const FrameState *state = node->state; state; state = state->caller) {
        printf("  [%s@%u", state->method->name->text, state->bci);
        for (uint32_t i = 0; i < state_value_count(state); i++)
            if (state->values[i])
                print_operand(state->values[i]);
        printf("]");
    }
    printf("\n");
}

void graph_print(Graph *graph, const char *title) {
    const Compilation *compilation = graph->compilation;
    const Method *method = compilation->method;
    printf("== %s.%s%s at tier %d", method->holder->name->text, method->name->text, method->descriptor->text,
           compilation->tier);
    if (compilation->osr_bci != NO_OSR_BCI)
        printf(" from bci %d", compilation->osr_bci);
    printf(", after %s\n", title);
    FOR_EACH_BLOCK(block, graph) {
        printf("  b%u (frequency %.3g", block->id, block->frequency);
        if (block->loop)
            printf(", loop b%u", block->loop->header->id);
        printf(")%s", block->predecessors.count ? " from" : "");
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            printf(" b%u", block->predecessors.items[i]->id);
        printf("%s", block->successors.count ? " to" : "");
        for (uint32_t i = 0; i < block->successors.count; i++)
            printf(" b%u", block->successors.items[i]->id);
        printf("\n");
        FOR_EACH_NODE(node, block)
            print_node(node);
    }
    fflush(stdout);
}
