// The facts about subclasses that the compiler may assume until hooks.hierarchy_changed says otherwise.
#include "runtime/classes/internal.h"
#include "runtime/hooks.h"

static void add_to_supertypes(Class *class, HierarchyChanges *changes) {
    Class *super = class->super;
    class->next_sibling = super->first_subclass;
    if (class->next_sibling)
        class->next_sibling->previous_sibling = class;
    __atomic_store_n(&super->first_subclass, class, __ATOMIC_RELEASE);
    VECTOR_PUSH(*changes, super);

    FOR_EACH_INTERFACE(interface, class) {
        Class *old = interface->implementor;
        if (old && class_is_subtype(class, old))
            continue;
        __atomic_store_n(&interface->implementor, old ? interface : class, __ATOMIC_RELEASE);
        VECTOR_PUSH(*changes, interface);
    }
}

void hierarchy_add(Thread *thread, Class *class, HierarchyChanges *changes) {
    // A fact that has already fallen is not reported again, so a class must wait for the report of the class
    // before it, or it could have instances while code still relies on that fact.
    static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
    thread_lock(thread, &report_lock);
    pthread_mutex_lock(&classes_lock);
    for (size_t i = 0; i < changes->count; i++)
        __atomic_fetch_or(&((Method *)changes->items[i])->flags, METHOD_OVERRIDDEN, __ATOMIC_SEQ_CST);
    if (class->super && !class_is_interface(class))
        add_to_supertypes(class, changes);
    class->next_in_loader = class->loader->classes;
    __atomic_store_n(&class->loader->classes, class, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&classes_lock);

    for (size_t i = 0; i < changes->count && hooks.hierarchy_changed; i++)
        hooks.hierarchy_changed(thread, changes->items[i]);
    pthread_mutex_unlock(&report_lock);
}

void hierarchy_remove(Class *class) {
    if (class_is_interface(class) || class_is_array(class))
        return;
    if (class->previous_sibling)
        class->previous_sibling->next_sibling = class->next_sibling;
    else
        class->super->first_subclass = class->next_sibling;
    if (class->next_sibling)
        class->next_sibling->previous_sibling = class->previous_sibling;
    // Whatever extends the class dies with it.
    FOR_EACH_INTERFACE(interface, class) {
        if (interface->implementor == class)
            interface->implementor = NULL;
    }
}
