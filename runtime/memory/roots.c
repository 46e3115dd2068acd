// Handing out roots; see arena_layout.h for their groups.
#include "runtime/memory/arena_layout.h"

#include "runtime/base/errors.h"
#include "runtime/heap/object.h"

#include <pthread.h>
#include <string.h>

_Static_assert(sizeof(RootGroup) == 1 << CARD_SHIFT, "a group fills a card");
_Static_assert(REGION_CARDS / sizeof(Ref) < REGION_IMAGE_HEAP >> REF_SHIFT, "no root number is an object");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t free_groups SAVED;
Arena *roots_weak_owner SAVED;

static RootGroup *group_of(const Ref *root) {
    return region_address(region_offset(root) & ~(uint32_t)(sizeof(RootGroup) - 1));
}

static void add_group(Arena *owner) {
    RootGroup *group = root_numbered(free_groups);
    if (group)
        free_groups = group->next;
    else if (!(group = space_extend(SPACE_ROOTS, sizeof(RootGroup), sizeof(RootGroup))))
        fail("out of memory for global references: all %zu MB are in use",
             space_capacity(SPACE_ROOTS) / MEGABYTE);
    group->owner = region_offset(owner) / 8;
    group->next = owner->root_groups;
    owner->root_groups = root_number(group);
    owner->unused_roots = ROOTS_PER_GROUP;
}

static Root take_root(Arena *owner, Ref value) {
    Root root = root_numbered(owner->released_root);
    if (root) {
        owner->released_root = *root;
    } else {
        if (!owner->unused_roots)
            add_group(owner);
        RootGroup *group = root_numbered(owner->root_groups);
        root = &group->roots[ROOTS_PER_GROUP - owner->unused_roots--];
    }
    root_set(root, value);
    return root;
}

Root root_create(Arena *owner, Ref value) {
    pthread_mutex_lock(&lock);
    Root root = take_root(owner, value);
    pthread_mutex_unlock(&lock);
    return root;
}

Root root_create_weak(Ref value) {
    pthread_mutex_lock(&lock);
    if (!roots_weak_owner)
        roots_weak_owner = arena_allocate(arena_permanent(), sizeof(Arena));
    Root root = take_root(roots_weak_owner, value);
    pthread_mutex_unlock(&lock);
    return root;
}

void root_set(Root root, Ref value) {
    __atomic_store_n(root, value, __ATOMIC_RELEASE);
    card_mark(root);
}

void root_release(Root root) {
    pthread_mutex_lock(&lock);
    Arena *owner = root_group_owner(group_of(root));
    *root = owner->released_root;
    owner->released_root = root_number(root);
    pthread_mutex_unlock(&lock);
}

void roots_release_all(Arena *owner) {
    pthread_mutex_lock(&lock);
    for (RootGroup *group; (group = root_numbered(owner->root_groups));) {
        owner->root_groups = group->next;
        *group = (RootGroup){.next = free_groups};
        free_groups = root_number(group);
    }
    pthread_mutex_unlock(&lock);
}

bool root_is_root(const Ref *address) {
    return (uintptr_t)address - (uintptr_t)space_start(SPACE_ROOTS) < space_used(SPACE_ROOTS);
}

bool root_is_weak(const Ref *address) {
    return roots_weak_owner && root_is_root(address) &&
           root_group_owner(group_of(address)) == roots_weak_owner;
}
