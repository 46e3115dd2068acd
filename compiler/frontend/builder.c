// Translating whole methods: their entry, their blocks and loops, and their exits.
#include "compiler/frontend/builder.h"

#include "runtime/classes/descriptor.h"

enum { MOST_NODES = 400000 };

// How often a loop is taken to turn until the profile of a branch in it says better.
#define GUESSED_TURNS 8.0F

// How control gets into a block of the shape.
typedef struct BlockEntry {
    Join join; // once a loop's header is built, its back edges
    Block *header;
    Node **phis; // of the header, for each value; or NULL
} BlockEntry;

static void begin_instruction(Scope *scope, uint32_t bci) {
    scope->bci = bci;
    scope->top_before = scope->top;
    scope->state_before = NULL;
}

void build_goto(Builder *builder, ShapeBlock *target) {
    if (builder_is_dead(builder))
        return;
    Scope *scope = builder->scope;
    Join *join = &scope->entries[target->index].join;
    join_add(builder, join, scope->values, scope->top);
    Node **values = join->arrivals.items[join->arrivals.count - 1].values;
    const uint64_t *live = shape_live_at(scope->shape, target->start);
    for (uint32_t slot = 0; slot < scope->method->max_locals; slot++)
        if (!locals_contain(live, slot))
            values[slot] = NULL;
}

static void build_exit(Builder *builder, Node *result) {
    build_terminator(builder, node_new(builder->graph, OP_RETURN, TYPE_VOID, result != NULL, &result));
}

void build_return(Builder *builder, Node *result) {
    Scope *scope = builder->scope;
    if (result)
        result = emit_narrow(&builder->cursor, scope->method->return_type, result);
    if (scope->caller || scope->lock)
        join_add_result(builder, &scope->returns, result);
    else
        build_exit(builder, result);
}

// Emits a safepoint at the start of the current instruction.
static void build_pause(Builder *builder, Opcode op) {
    Node *node = node_new(builder->graph, op, TYPE_VOID, 0, NULL);
    node->state = state_before(builder);
    if (op != OP_POLL) {
        node->method = builder->scope->method;
        node->offset = (int32_t)region_offset(builder->scope->recording);
    }
    emit(&builder->cursor, node);
}

static void open_loop(Builder *builder, BlockEntry *entry) {
    Scope *scope = builder->scope;
    Block *preheader = builder->cursor.block;
    Block *header = entry->header = block_new(builder->graph);
    block_jump(builder->graph, preheader, header);
    block_set_dominator(header, preheader);
    header->frequency = preheader->frequency * GUESSED_TURNS;
    builder_continue(builder, header);
    entry->phis = COMPILATION_NEW(builder->compilation, Node *, scope->top);
    for (uint32_t i = 0; i < scope->top; i++) {
        if (!scope->values[i] ||
            (i < scope->method->max_locals && !locals_contain(scope->block->assigned, i)))
            continue;
        Node *phi = entry->phis[i] = phi_new(builder->graph, header, scope->values[i]->type, 1);
        phi->inputs[0] = scope->values[i];
        scope->values[i] = phi;
    }
    header->entry_state = state_before(builder);
    bool can_be_replaced = !scope->caller && scope->top == scope->method->max_locals;
    build_pause(builder, OP_POLL);
    if (scope->recording && can_be_replaced)
        build_pause(builder, OP_COUNT_LOOP);
}

static void close_loop(Builder *builder, const BlockEntry *entry) {
    const Join *join = &entry->join;
    for (uint32_t i = 0; i < join->arrivals.count; i++)
        block_jump(builder->graph, join->arrivals.items[i].block, entry->header);
    for (uint32_t slot = 0; slot < join->value_count; slot++) {
        Node *phi = entry->phis[slot];
        if (!phi)
            continue;
        Node *initial = phi->inputs[0];
        phi->inputs = COMPILATION_NEW(builder->compilation, Node *, join->arrivals.count + 1);
        phi->inputs[0] = initial;
        for (uint32_t i = 0; i < join->arrivals.count; i++) {
            Node *value = join->arrivals.items[i].values[slot];
            if (!value || value->type != phi->type)
                compilation_bail_out(builder->compilation, "a variable changes its type in a loop");
            phi->inputs[phi->input_count++] = value;
        }
    }
}

// Counts the entries of an exception handler, or leaves it out if there never were any.
static void profile_handler(Builder *builder) {
    const Scope *scope = builder->scope;
    build_count(builder, SITE_HANDLER, 0);
    const ProfileSite *site = profile_site(scope->profile, scope->bci, SITE_HANDLER);
    if (site && !site_cells(site)[0] && may_speculate(builder, TRAP_HANDLER))
        build_deoptimize(builder, TRAP_HANDLER);
}

static void build_block(Builder *builder, ShapeBlock *block) {
    Scope *scope = builder->scope;
    BlockEntry *entry = &scope->entries[block->index];
    if (!join_enter(builder, &entry->join, scope->values))
        return;
    if (builder->graph->node_count > MOST_NODES)
        compilation_bail_out(builder->compilation, "the graph is too large");
    thread_poll(builder->compilation->thread);
    scope->top = entry->join.value_count;
    scope->block = block;
    begin_instruction(scope, block->start);
    if (scope->method->handler_count && scope->top == scope->method->max_locals + 1U)
        profile_handler(builder);
    if (block->is_loop_header && !builder_is_dead(builder))
        open_loop(builder, entry);
    const uint8_t *code = scope->method->code;
    for (uint32_t bci = block->start; bci < block->end && !builder_is_dead(builder);
         bci = next_bci(code, bci)) {
        begin_instruction(scope, bci);
        build_instruction(builder);
    }
    if (!builder_is_dead(builder))
        build_goto(builder, block->successors.items[0]);
    build_dispatch(builder);
}

static void build_blocks(Builder *builder) {
    Scope *scope = builder->scope;
    Shape *shape = scope->shape;
    build_goto(builder, shape->entry);
    for (uint32_t i = shape->blocks.count; i-- > 0;)
        build_block(builder, shape->blocks.items[i]);
    for (uint32_t i = 0; i < shape->blocks.count; i++)
        if (scope->entries[i].header)
            close_loop(builder, &scope->entries[i]);
}

static Scope *open_scope(Builder *builder, Method *method, Shape *shape) {
    Compilation *compilation = builder->compilation;
    Scope *scope = COMPILATION_NEW(compilation, Scope, 1);
    *scope = (Scope){
        .caller = builder->scope,
        .method = method,
        .shape = shape,
        .frequency = builder->cursor.block->frequency,
        .values = COMPILATION_NEW(compilation, Node *, method->max_locals + method->max_stack + 2U),
        .top = method->max_locals,
        .block = shape->entry,
        .entries = COMPILATION_NEW(compilation, BlockEntry, shape->blocks.count),
    };
    if (scope->caller) {
        scope->depth = scope->caller->depth + 1;
        scope->caller_state = state_after(builder);
        scope->caller_catches = may_catch(builder);
    }
    if (builder->is_optimizing && profile_is_mature(profile_if_any(method)))
        scope->profile = profile_if_any(method);
    if (compilation->tier == TIER_COUNTED || compilation->tier == TIER_PROFILED)
        scope->recording = profile_of(method);
    if (method->flags & METHOD_SCOPED && builder->is_optimizing)
        compilation_assume(compilation, (Assumption){.kind = ASSUME_NO_SCOPE_CLOSES});
    compilation_use_class(compilation, method->holder);
    compilation->bytecode_size += method->code_length;
    begin_instruction(scope, shape->entry->start);
    return builder->scope = scope;
}

// A method needs no lock of its own while a caller holds the same, even if the interpreter takes over.
static void take_lock(Builder *builder, Node *object) {
    for (const Scope *caller = builder->scope->caller; caller; caller = caller->caller)
        if (caller->lock == object)
            return;
    builder->scope->lock = object;
    build_monitor(builder, OP_LOCK, object, state_before(builder));
}

static void enter_method(Builder *builder, Node **arguments) {
    Scope *scope = builder->scope;
    Method *method = scope->method;
    for (unsigned i = 0, slot = 0; i < method->argument_count; i++) {
        scope->values[slot] = arguments[i];
        slot += type_is_wide(method->argument_types[i]) ? 2 : 1;
    }
    if (method->access_flags & ACC_SYNCHRONIZED)
        take_lock(builder, method_is_static(method) ? constant_of_root(builder->graph, method->holder->mirror)
                                                    : arguments[0]);
    if (!scope->recording)
        return;
    if (!scope->caller)
        build_pause(builder, OP_COUNT_CALL);
    else if (scope->recording->site_count && builder->compilation->tier == TIER_PROFILED)
        build_at_offset(builder, OP_COUNT, TYPE_VOID, region_offset(&scope->recording->calls), NULL);
}

// Goes on where the paths of `exits` meet, with the method's lock released.
static Node *leave_method(Builder *builder, const Scope *scope, Join *exits, BasicType type) {
    Node *value = join_enter_result(builder, exits, type);
    if (scope->lock)
        build_monitor(builder, OP_UNLOCK, scope->lock, NULL);
    return value;
}

Node *build_inlined(Builder *builder, Method *method, Shape *shape, Node **arguments) {
    Scope *scope = open_scope(builder, method, shape);
    enter_method(builder, arguments);
    build_blocks(builder);
    builder->scope = scope->caller;
    if (scope->escapes.arrivals.count)
        build_raise(builder, leave_method(builder, scope, &scope->escapes, TYPE_REFERENCE));
    Node *result = leave_method(builder, scope, &scope->returns, method->return_type);
    builder->cursor.block->frequency = scope->frequency;
    return result;
}

static Node *build_entry_value(Builder *builder, Opcode op, BasicType type, unsigned position) {
    Node *node = node_new(builder->graph, op, type_widen(type), 0, NULL);
    node->offset = (int32_t)position;
    return emit(&builder->cursor, node);
}

// The verifier lets any int pass for a narrower type, so only references get their declared stamps.
static Node **build_parameters(Builder *builder, const Method *method) {
    Node **parameters = COMPILATION_NEW(builder->compilation, Node *, method->argument_count);
    const char *descriptor = method->descriptor->text + 1;
    for (unsigned i = 0; i < method->argument_count; i++) {
        Node *parameter = parameters[i] =
            build_entry_value(builder, OP_PARAMETER, method->argument_types[i], i);
        if (i == 0 && !method_is_static(method)) {
            parameter->stamp = stamp_of_class(method->holder);
            parameter->stamp.is_not_null = true;
            continue;
        }
        if (parameter->type == TYPE_REFERENCE)
            parameter->stamp = stamp_of_descriptor(method->holder, descriptor);
        descriptor = descriptor_skip(descriptor);
    }
    return parameters;
}

static void build_interpreter_locals(Builder *builder) {
    Scope *scope = builder->scope;
    for (unsigned slot = 0; slot < scope->method->max_locals; slot++) {
        BasicType type = shape_local_type(scope->shape, slot);
        if (type != TYPE_VOID)
            scope->values[slot] = build_entry_value(builder, OP_OSR_LOCAL, type, slot);
    }
}

Graph *ssa_build(Compilation *compilation) {
    Method *method = compilation->method;
    if (!method->code)
        compilation_bail_out(compilation, "it has no bytecode");
    bool is_replacement = compilation->osr_bci != NO_OSR_BCI;
    Shape *shape = shape_of(compilation, method, is_replacement ? (uint32_t)compilation->osr_bci : 0);
    if (!shape)
        compilation_bail_out(compilation, "it has subroutines, or is too large or tangled");

    Graph *graph = graph_create(compilation);
    Builder builder = {.cursor = {graph, graph->entry, NULL},
                       .graph = graph,
                       .compilation = compilation,
                       .nowhere = block_new(graph),
                       .is_optimizing = compilation->tier == TIER_OPTIMIZED};
    block_set_dominator(builder.nowhere, graph->entry);
    // Whoever calls a static method or a constructor has initialised its class, or is doing so.
    if (method_is_static(method) || method->flags & METHOD_CONSTRUCTOR)
        learn_initialized(graph, graph->entry, method->holder);

    Scope *scope = open_scope(&builder, method, shape);
    if (is_replacement)
        build_interpreter_locals(&builder);
    else
        enter_method(&builder, build_parameters(&builder, method));
    build_blocks(&builder);
    if (scope->lock) {
        Node *exception = leave_method(&builder, scope, &scope->escapes, TYPE_REFERENCE);
        build_terminator(&builder, NODE(graph, OP_THROW, TYPE_VOID, exception));
        build_exit(&builder, leave_method(&builder, scope, &scope->returns, method->return_type));
    }
    graph_analyze(graph);
    return graph;
}
