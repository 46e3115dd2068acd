// The VM's half of java.lang.invoke: constants that are objects, invokedynamic, signature polymorphic calls,
// and the linkers at the bottom of every method handle.
//
// The library spins bytecode for a call site and hands back an adapter method with an appendix argument, so a
// linked site is an ordinary static call. Adapters end in linkers (Method.linker): invokeBasic jumps to its
// receiver's lambda form, and linkTo* pops a MemberName and jumps to the method that it names.
//
// As in resolve.h, a NULL thread peeks.
#pragma once

#include "runtime/classes/resolve.h"

// A linked invokedynamic instruction, or polymorphic method constant.
typedef struct DynamicSite {
    struct DynamicSite *next; // in Method.dynamic_sites
    Method *adapter;
    Root appendix; // or NULL
    uint32_t bci;
} DynamicSite;

// The root that holds a String, Class, MethodType, MethodHandle or Dynamic constant. A primitive Dynamic
// constant is boxed.
Root invoke_resolve_constant(Thread *thread, Class *from, unsigned index);

// Links the invokedynamic instruction at `bci`.
bool invoke_resolve_dynamic(Thread *thread, Method *from, uint32_t bci, CallLink *link);

// For resolve_call: links the method constant `index`, which names the polymorphic method `declared`. This
// keeps its own result in from->resolved[index].
bool invoke_resolve_polymorphic(Thread *thread, Class *from, unsigned index, Method *declared,
                                CallLink *link);

// Offsets for code that follows a linker inline. invokeBasic calls handle.form.vmentry.method.id, and
// linkToStatic and linkToSpecial call member.method.id. linkToVirtual calls the receiver's vtable at
// member.index, and linkToInterface its method member.index of the interface member.clazz; both call
// member.method.id when the index is negative.
extern uint32_t method_handle_form_field, lambda_form_entry_field, member_name_method_field,
    member_name_class_field, member_name_index_field, resolved_method_id_field, call_site_target_field;

// The method that a MemberName or a ResolvedMethodName stands for.
Method *member_name_method(Ref member);
Method *resolved_method_target(Ref resolved_method);
// A new ResolvedMethodName, as stack frames and MemberNames hold.
Ref resolved_method_create(Thread *thread, Method *method);

// The method that a call of `linker` goes on to. `arguments` are all of the linker's; the target takes all
// but the last, except after invokeBasic. Throws for a bad receiver.
Method *invoke_follow_linker(Thread *thread, const Method *linker, const uint64_t *arguments);
