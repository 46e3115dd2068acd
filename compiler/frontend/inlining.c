// Which calls to inline. The choice is made at each call, in the order of the bytecode.
#include "compiler/frontend/builder.h"

#include "runtime/base/flags.h"

#include <stdio.h>

FLAG_BOOL(Inline, true, "Inline calls");
FLAG_BOOL(PrintInlining, false, "Print each decision to inline a call or not");
FLAG_INT(MaxInlineSize, 35, 0, 65535, "The most bytecode to inline at a call that is not hot");
FLAG_INT(FreqInlineSize, 325, 0, 65535, "The most bytecode to inline at a hot call");
FLAG_INT(InlineSmallCode, 2500, 0, INT32_MAX,
         "The most code that a method may have of its own and be inlined");
FLAG_INT(MaxInlineLevel, 15, 0, 100, "How deep tier 4 inlines, besides what the JDK asks for");
FLAG_INT(MaxRecursiveInlineLevel, 1, 0, 100, "How often tier 4 inlines a method into itself");
FLAG_INT(InlineNodeLimit, 6000, 1, 100000,
         "The size of graph beyond which tier 4 inlines only trivial methods");
FLAG_INT(
    ImageInlineCallsPerByte, 50, 0, INT32_MAX,
    "How often training must have made a call, for each byte of the callee, for image code to inline it");

enum {
    TRIVIAL_SIZE = 15,
    QUICK_LEVELS = 4,
    QUICK_FORCED_SIZE = 60, // for @ForceInline, when no constant promises that most of it folds away
    QUICK_NODE_LIMIT = 4000,
    FORCED_LEVELS = 120, // only the compiler's own stack sets this
    FORCED_NODE_LIMIT = 60000,
};

// In runs per run of the compiled method, and for the last, of the calling one.
#define COLD_FREQUENCY 0.004F
#define WARM_FREQUENCY 0.04F
#define HOT_SHARE 0.2F

static bool is_forced(const Method *method) {
    return method->flags & (METHOD_FORCE_INLINE | METHOD_LAMBDA_FORM);
}

// Whether its code is hardly larger than a call of it.
static bool is_trivial(const Method *method) {
    if (method->code_length > TRIVIAL_SIZE || method->handler_count ||
        method->access_flags & ACC_SYNCHRONIZED)
        return false;
    unsigned calls = 0;
    for (uint32_t bci = 0; bci < method->code_length; bci = next_bci(method->code, bci)) {
        Bytecode opcode = method->code[bci];
        if (opcode >= BYTECODE_INVOKEDYNAMIC && opcode <= BYTECODE_ANEWARRAY)
            return false;
        calls += opcode >= BYTECODE_INVOKEVIRTUAL && opcode <= BYTECODE_INVOKEINTERFACE;
    }
    return calls <= 1;
}

static bool has_argument(const Method *method, Node *const *arguments, Opcode op) {
    for (unsigned i = 0; i < method->argument_count; i++)
        if (arguments[i]->op == op)
            return true;
    return false;
}

// The levels that count towards a limit, or with a method, only those that run it.
static unsigned count_levels(const Scope *scope, const Method *method) {
    unsigned count = 0;
    for (; scope; scope = scope->caller)
        count += method ? scope->method == method : !is_forced(scope->method);
    return count;
}

// These return the reason against inlining, or NULL.
static const char *refuse_quick(const Builder *builder, const Method *method, Node *const *arguments) {
    const Scope *scope = builder->scope;
    if (builder->graph->node_count > QUICK_NODE_LIMIT)
        return "the graph is large";
    if (is_forced(method) &&
        (method->code_length <= QUICK_FORCED_SIZE || has_argument(method, arguments, OP_OBJECT)))
        return NULL;
    unsigned levels = count_levels(scope, NULL);
    if (levels > QUICK_LEVELS || count_levels(scope, method))
        return "too deep";
    // Much of an image's quick code runs once or never, and each page of it costs a fault.
    if (builder->compilation->for_image || builder->cursor.block->frequency < COLD_FREQUENCY || levels > 2)
        return is_trivial(method) ? NULL : "not trivial";
    if (method->code_length > MaxInlineSize)
        return "too large";
    return method->handler_count || method->access_flags & ACC_SYNCHRONIZED ? "it handles exceptions" : NULL;
}

// An image's code starts cold in every run, and what runs long is compiled again anyway.
static bool repays_image_space(const Builder *builder, const Method *method) {
    const Scope *root = builder->scope;
    while (root->caller)
        root = root->caller;
    const MethodProfile *callee = profile_if_any(method);
    float needed = (float)(ImageInlineCallsPerByte * method->code_length);
    return root->profile && builder->cursor.block->frequency * (float)root->profile->calls >= needed &&
           (!callee || !callee->site_count || (float)callee->calls >= needed);
}

static const char *refuse_optimized(const Builder *builder, const Method *method, Node *const *arguments) {
    const Scope *scope = builder->scope;
    float frequency = builder->cursor.block->frequency;
    if (is_forced(method))
        return NULL;
    if (count_levels(scope, method) > MaxRecursiveInlineLevel)
        return "recursive";
    if (is_trivial(method))
        return NULL;
    if (count_levels(scope, NULL) > MaxInlineLevel)
        return "too deep";
    if (builder->compilation->for_image && !repays_image_space(builder, method))
        return "too few calls for an image";
    // The fuller the graph, the more often a call must run to get into it.
    bool is_small = method->code_length <= MaxInlineSize;
    float fullness = (float)builder->graph->node_count / (float)InlineNodeLimit;
    if (fullness > (is_small ? 1.5F : 1))
        return "the graph is large";
    if (frequency <
        (is_small ? COLD_FREQUENCY : WARM_FREQUENCY) + fullness * fullness * (is_small ? 1.0F : 4.0F))
        return "not frequent";
    // With an object that is new or constant here, much of that code may fold away.
    const MethodProfile *profile = profile_if_any(method);
    bool may_shrink =
        has_argument(method, arguments, OP_NEW) || (is_small && has_argument(method, arguments, OP_OBJECT));
    if (profile && profile->optimized_size > InlineSmallCode && !may_shrink)
        return "its own code is large";
    if (is_small)
        return NULL;
    if (method->code_length > FreqInlineSize)
        return "too large";
    if (frequency < HOT_SHARE * scope->frequency)
        return "not hot";
    return profile_is_mature(profile) || (profile && !profile->site_count) ? NULL : "no profile";
}

static const char *refuse(const Builder *builder, const Method *method, Node *const *arguments) {
    if (!method->code)
        return "no bytecode";
    if (!Inline || method->flags & METHOD_DONT_INLINE)
        return "not allowed";
    if (class_state(method->holder) == CLASS_LOADED)
        return "not verified";
    if (builder->scope->depth >= FORCED_LEVELS || builder->graph->node_count > FORCED_NODE_LIMIT)
        return "beyond all limits";
    return builder->is_optimizing ? refuse_optimized(builder, method, arguments)
                                  : refuse_quick(builder, method, arguments);
}

static void print_decision(const Builder *builder, const Method *method, const char *refusal) {
    AUTO_FREE char *holder = class_external_name(method->holder);
    float frequency = builder->cursor.block->frequency;
    bool is_hot = builder->is_optimizing && frequency >= HOT_SHARE * builder->scope->frequency;
    const char *verdict = is_hot ? "inline (hot)" : "inline";
    printf("%*s@ %-3u %s::%s (%u bytes)   %s, frequency %.3g\n", 28 + 2 * (int)builder->scope->depth, "",
           builder->scope->bci, holder, method->name->text, method->code_length, refusal ? refusal : verdict,
           frequency);
}

Shape *inlining_choose(Builder *builder, Method *method, Node **arguments) {
    const char *refusal = refuse(builder, method, arguments);
    Shape *shape = refusal ? NULL : shape_of(builder->compilation, method, 0);
    // Only the compiled method's own loops are counted, and can be left for better code.
    if (!refusal && (!shape || (shape->has_loop && !builder->is_optimizing)))
        refusal = shape ? "it loops" : "it cannot be compiled";
    if (builder->is_optimizing && method->code && builder->cursor.block->frequency >= WARM_FREQUENCY &&
        !profile_is_mature(profile_if_any(method)))
        LIST_PUSH(builder->compilation, builder->compilation->unprofiled, method);
    if (PrintInlining)
        print_decision(builder, method, refusal);
    return refusal ? NULL : shape;
}
