// Calls: binding them to one method or a few, and the linkers of method handles.
#include "compiler/frontend/builder.h"

#include "runtime/classes/descriptor.h"
#include "runtime/jdk/intrinsics.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/members.h"

// A call whose target depends on the receiver, which is not null.
typedef struct VirtualCall {
    Method *method;
    Class *interface; // that the receiver must be checked against, or NULL
    int32_t index;
    bool through_interface;
    Node **arguments;
    TypeProfile profile;
} VirtualCall;

// `declared` gives the types. With a `method_id`, that is what is called.
static Node *build_call_node(Builder *builder, Method *declared, Node **arguments, unsigned count,
                             Node *method_id) {
    Node *call = node_new(builder->graph, method_id ? OP_CALL_INDIRECT : OP_CALL,
                          type_widen(declared->return_type), count + (method_id != NULL), NULL);
    for (unsigned i = 0; i < call->input_count; i++)
        call->inputs[i] = i < count ? arguments[i] : method_id;
    call->method = declared;
    call->stamp = stamp_of_descriptor(declared->holder, descriptor_return_type(declared->descriptor->text));
    compilation_use_class(builder->compilation, declared->holder);
    build_throwing(builder, call, state_after(builder));
    return call->type == TYPE_VOID ? NULL : call;
}

// The verifier vouches for the declared types, or a lambda form has checked them. This matters for the values
// whose stamps say nothing, such as those that come round a loop.
static void learn_argument_types(Builder *builder, const Method *target, Node **arguments) {
    const char *descriptor = target->descriptor->text + 1;
    for (unsigned i = 0; i < target->argument_count; i++) {
        bool is_receiver = i == 0 && !method_is_static(target);
        const Class *known =
            arguments[i]->type == TYPE_REFERENCE ? builder_stamp(builder, arguments[i]).class : NULL;
        if (arguments[i]->type == TYPE_REFERENCE && (!known || known == jdk_object_class)) {
            Stamp stamp = is_receiver ? stamp_of_class(target->holder)
                                      : stamp_of_descriptor(target->holder, descriptor);
            if (stamp.class && stamp.class != known && !class_is_interface(stamp.class))
                learn_stamp(builder->graph, builder->cursor.block, arguments[i], stamp);
        }
        if (!is_receiver)
            descriptor = descriptor_skip(descriptor);
    }
}

Node *build_ordinary_call(Builder *builder, Method *method, Node **arguments) {
    if (builder_is_dead(builder))
        return no_result(builder, method->return_type);
    Shape *shape = inlining_choose(builder, method, arguments);
    if (shape && builder->is_optimizing)
        learn_argument_types(builder, method, arguments);
    if (shape)
        return build_inlined(builder, method, shape, arguments);
    return build_call_node(builder, method, arguments, method->argument_count, NULL);
}

static Node *build_direct_call(Builder *builder, Method *method, Node **arguments) {
    Node *result = NULL;
    if (method->intrinsic && !builder_is_dead(builder) &&
        build_intrinsic(builder, method, arguments, &result))
        return result;
    return build_ordinary_call(builder, method, arguments);
}

// What a receiver of exactly this class runs, or NULL if the call would fail.
static Method *select_target(const VirtualCall *call, const Class *class) {
    if (!class_is_subtype(class, call->interface ? call->interface : call->method->holder))
        return NULL;
    Method *target = class_select_method(class, call->method);
    return target && !(target->access_flags & ACC_ABSTRACT) ? target : NULL;
}

// Quick code in an image assumes nothing, so that nothing a program loads can take it away.
static bool may_assume(const Builder *builder) {
    return builder->is_optimizing || !builder->compilation->for_image;
}

// What every receiver that is an instance of this class runs, or NULL. Records what that rests on.
static Method *bind_by_class(Builder *builder, const VirtualCall *call, Class *class, bool is_exact) {
    Method *target = class_is_interface(class) ? NULL : select_target(call, class);
    if (!target || is_exact || target->access_flags & ACC_FINAL || class_is_array(class))
        return target;
    if (!may_assume(builder))
        return NULL;
    if (!class_is_interface(target->holder) && !(target->flags & METHOD_OVERRIDDEN))
        compilation_assume(builder->compilation,
                           (Assumption){.kind = ASSUME_NOT_OVERRIDDEN, .method = target});
    else if (!class->first_subclass)
        compilation_assume(builder->compilation, (Assumption){.kind = ASSUME_NO_SUBCLASS, .class = class});
    else
        return NULL;
    return target;
}

static Method *bind_by_stamp(Builder *builder, const VirtualCall *call) {
    Stamp stamp = builder_stamp(builder, call->arguments[0]);
    if (stamp.class && !class_is_interface(stamp.class) &&
        class_is_subtype(stamp.class, call->method->holder))
        return bind_by_class(builder, call, stamp.class, stamp.is_exact);
    return call->interface ? NULL : bind_by_class(builder, call, call->method->holder, false);
}

// A guard checks the receiver, since the verifier does not; so a second implementor breaks no assumption.
static Method *bind_by_implementor(Builder *builder, const VirtualCall *call) {
    Class *implementor = call->interface ? call->interface->implementor : NULL;
    if (!implementor || !builder->is_optimizing || !may_speculate(builder, TRAP_TYPE_PROFILE))
        return NULL;
    Method *target = bind_by_class(builder, call, implementor, false);
    if (target)
        build_guard(
            builder,
            is_not_zero(builder, emit_instance_of(&builder->cursor, call->arguments[0], implementor, 0)),
            TRAP_TYPE_PROFILE, NULL);
    return target;
}

static void check_implements(Builder *builder, Node *receiver, Class *interface, Node *witness) {
    Failure failure = build_check(builder, is_not_zero(builder, witness), TRAP_CAST);
    if (failure.is_built)
        build_throw(builder, failure, ROUTINE_THROW_NOT_IMPLEMENTED, receiver,
                    constant_class(builder->graph, interface));
}

static void build_interface_check(Builder *builder, Node *receiver, Class *interface) {
    check_implements(builder, receiver, interface,
                     emit_instance_of(&builder->cursor, receiver, interface, 0));
}

static Node *build_method_id(Builder *builder, const VirtualCall *call) {
    Node *receiver = call->arguments[0];
    Class *holder = call->method->holder;
    size_t offset = sizeof(uint32_t) * (size_t)call->index;
    if (call->interface && call->interface != holder)
        build_interface_check(builder, receiver, call->interface);
    Node *class = build_class_of(builder, receiver);
    if (!call->through_interface)
        return emit_load_metadata(&builder->cursor, class, offsetof(Class, vtable) + offset, TYPE_INT);
    Node *lookup = NODE(builder->graph, OP_INTERFACE_METHODS, TYPE_INT, class);
    lookup->class = holder;
    Node *methods = emit(&builder->cursor, lookup);
    if (!call->interface || call->interface == holder)
        check_implements(builder, receiver, holder, methods);
    return emit_load_metadata(&builder->cursor, methods, offset, TYPE_INT);
}

// Calls through the receiver's table. `likely`, unless it is NULL, is tested for and called directly.
static void build_table_call(Builder *builder, const VirtualCall *call, Method *likely, float probability,
                             Join *results) {
    Node *id = build_method_id(builder, call);
    if (likely) {
        compilation_use_class(builder->compilation, likely->holder);
        Comparison is_likely = comparing(id, IF_EQUAL, constant_int(builder->graph, likely->id));
        Block *otherwise = NULL;
        if (probability == 1 && may_speculate(builder, TRAP_TYPE_PROFILE))
            build_guard(builder, is_likely, TRAP_TYPE_PROFILE, NULL);
        else
            otherwise = build_if(builder, is_likely, probability);
        learn_stamp(builder->graph, builder->cursor.block, call->arguments[0],
                    stamp_of_class(likely->holder));
        join_add_result(builder, results, build_direct_call(builder, likely, call->arguments));
        builder_continue(builder, otherwise);
    }
    join_add_result(
        builder, results,
        build_call_node(builder, call->method, call->arguments, call->method->argument_count, id));
}

// A profile is shared by all the callers of its method. Drops the classes that cannot occur in this one.
static void narrow_profile(Builder *builder, VirtualCall *call) {
    TypeProfile *profile = &call->profile;
    const Class *known = builder_stamp(builder, call->arguments[0]).class;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < profile->class_count; i++) {
        if (known && !class_is_subtype(profile->classes[i], known)) {
            profile->total -= profile->counts[i];
        } else if (!select_target(call, profile->classes[i])) {
            profile->others += profile->counts[i];
        } else {
            compilation_use_class(builder->compilation, profile->classes[i]);
            profile->classes[kept] = profile->classes[i];
            profile->counts[kept++] = profile->counts[i];
        }
    }
    profile->class_count = kept;
}

// The method that all of several profiled classes share, or NULL.
static Method *shared_target(const VirtualCall *call) {
    const TypeProfile *profile = &call->profile;
    Method *target = profile->class_count > 1 ? select_target(call, profile->classes[0]) : NULL;
    for (uint32_t i = 1; target && i < profile->class_count; i++)
        if (select_target(call, profile->classes[i]) != target)
            return NULL;
    return target;
}

// Tests for the frequent classes in turn. Returns whether any other receiver can get past.
static bool build_class_tests(Builder *builder, const VirtualCall *call, Join *results) {
    const TypeProfile *profile = &call->profile;
    bool is_complete = !profile->others && profile->class_count <= 2;
    float remaining = (float)profile->total;
    for (uint32_t i = 0; i < profile->class_count; i++) {
        float count = (float)profile->counts[i];
        if (!is_complete && (count < 0.15F * (float)profile->total || count < 0.3F * remaining))
            break;
        Comparison matches = has_class(builder, call->arguments[0], profile->classes[i]);
        Block *otherwise = NULL;
        if (is_complete && i + 1 == profile->class_count && !builder->compilation->for_image &&
            may_speculate(builder, TRAP_TYPE_PROFILE))
            build_guard(builder, matches, TRAP_TYPE_PROFILE, NULL);
        else
            otherwise = build_if(builder, matches, count / (remaining + 1));
        join_add_result(
            builder, results,
            build_direct_call(builder, select_target(call, profile->classes[i]), call->arguments));
        builder_continue(builder, otherwise);
        remaining -= count;
    }
    return !builder_is_dead(builder);
}

static Node *build_virtual_call(Builder *builder, VirtualCall *call) {
    Method *target = bind_by_stamp(builder, call);
    if (!target) {
        call->profile = build_type_profile(builder, call->arguments[0]);
        narrow_profile(builder, call);
    }
    if (!target && call->profile.class_count != 1)
        target = bind_by_implementor(builder, call);
    if (target)
        return build_direct_call(builder, target, call->arguments);

    Join results = {0};
    Method *shared = shared_target(call);
    if (shared && (!call->through_interface || call->profile.class_count > 2)) {
        build_table_call(builder, call, shared,
                         1 - (float)call->profile.others / 2 / (float)call->profile.total, &results);
    } else if (build_class_tests(builder, call, &results)) {
        // A native method is slow to reach through its table entry.
        bool is_native = call->method->intrinsic == INTRINSIC_HASH_CODE;
        build_table_call(builder, call, is_native ? call->method : NULL, 0.3F, &results);
    }
    return join_enter_result(builder, &results, call->method->return_type);
}

// Whether the target takes and gives what the linker passes on and expects.
static bool fits_linker(const Method *target, const Method *linker, unsigned count) {
    if (target->argument_count != count || type_widen(target->return_type) != type_widen(linker->return_type))
        return false;
    for (unsigned i = 0; i < count; i++)
        if (type_widen(target->argument_types[i]) != type_widen(linker->argument_types[i]))
            return false;
    return target->linker == LINKER_NONE;
}

static Node *build_linked_call(Builder *builder, const Method *linker, Method *target, Ref member,
                               Node **arguments) {
    int32_t index = OBJECT_FIELD(int32_t, member, member_name_index_field);
    learn_argument_types(builder, target, arguments);
    if (index < 0 || (linker->linker != LINKER_VIRTUAL && linker->linker != LINKER_INTERFACE))
        return build_direct_call(builder, target, arguments);
    VirtualCall call = {.method = target,
                        .index = index,
                        .through_interface = linker->linker == LINKER_INTERFACE,
                        .arguments = arguments};
    return build_virtual_call(builder, &call);
}

static Node *build_linker(Builder *builder, Method *linker, Node **arguments) {
    Cursor *cursor = &builder->cursor;
    bool is_basic = linker->linker == LINKER_INVOKE_BASIC;
    unsigned count = linker->argument_count - !is_basic;
    if (linker->linker != LINKER_STATIC)
        build_null_check(builder, arguments[0]);
    Node *source = arguments[is_basic ? 0 : count];
    if (source->op == OP_OBJECT) {
        Ref member = *source->object;
        if (is_basic)
            member =
                object_get_ref(object_get_ref(member, method_handle_form_field), lambda_form_entry_field);
        Method *target =
            member && object_get_ref(member, member_name_method_field) ? member_name_method(member) : NULL;
        if (target && fits_linker(target, linker, count))
            return build_linked_call(builder, linker, target, member, arguments);
    }
    if (linker->linker == LINKER_VIRTUAL || linker->linker == LINKER_INTERFACE) {
        Node *id = BUILD_LEAF(builder, ROUTINE_SELECT_MEMBER, TYPE_INT, arguments[0], source);
        build_guard(builder, is_not_zero(builder, id), TRAP_CAST, NULL);
        return build_call_node(builder, linker, arguments, count, id);
    }
    if (is_basic)
        source = emit_load(cursor, emit_load(cursor, source, method_handle_form_field, TYPE_REFERENCE, 0),
                           lambda_form_entry_field, TYPE_REFERENCE, 0);
    Node *resolved = emit_load(cursor, source, member_name_method_field, TYPE_REFERENCE, 0);
    return build_call_node(builder, linker, arguments, count,
                           emit_load(cursor, resolved, resolved_method_id_field, TYPE_INT, 0));
}

static Node *build_resolved_call(Builder *builder, Bytecode opcode, const CallLink *link, Node **arguments) {
    Method *method = link->method;
    if (opcode != BYTECODE_INVOKESTATIC && opcode != BYTECODE_INVOKEDYNAMIC)
        build_null_check(builder, arguments[0]);
    if (method->linker != LINKER_NONE && method->linker != LINKER_NATIVE)
        return build_linker(builder, method, arguments);
    if (method_is_static(method))
        build_initialize(builder, method->holder);
    Class *interface = opcode == BYTECODE_INVOKEINTERFACE ? link->named_class : NULL;
    if (link->dispatch == DISPATCH_DIRECT) {
        if (interface)
            build_interface_check(builder, arguments[0], interface);
        return build_direct_call(builder, method, arguments);
    }
    // The verifier vouches for the class that the instruction names, which may be below the method's holder.
    if (!interface && link->named_class && link->named_class != method->holder &&
        !class_is_array(link->named_class))
        learn_stamp(builder->graph, builder->cursor.block, arguments[0], stamp_of_class(link->named_class));
    VirtualCall call = {.method = method,
                        .interface = interface,
                        .index = link->index,
                        .through_interface = link->dispatch == DISPATCH_INTERFACE,
                        .arguments = arguments};
    return build_virtual_call(builder, &call);
}

void build_invoke(Builder *builder, Bytecode opcode) {
    const Scope *scope = builder->scope;
    CallLink link = {0};
    if (opcode == BYTECODE_INVOKEDYNAMIC
            ? !invoke_resolve_dynamic(NULL, scope->method, scope->bci, &link)
            : !resolve_call(NULL, scope->method->holder, constant_index(builder), opcode, &link)) {
        build_deoptimize(builder, TRAP_UNRESOLVED);
        return;
    }
    unsigned count = link.method->argument_count;
    Node **arguments = COMPILATION_NEW(builder->compilation, Node *, count);
    if (link.appendix)
        arguments[--count] = constant_of_root(builder->graph, link.appendix);
    while (count)
        arguments[--count] = pop(builder);
    push(builder, build_resolved_call(builder, opcode, &link, arguments));
}
