// The insides of arenas and of their roots, for memory/ and the collector.
//
// Roots come in groups that fill one card each and have one owner. Every word of a group that is not a live
// root holds a number below that of any object, so the collector can visit a card without knowing which
// roots are in use.
#pragma once

#include "runtime/memory/region.h"
#include "runtime/memory/roots.h"

enum { ROOTS_PER_GROUP = (1 << CARD_SHIFT) / sizeof(Ref) - 2 };

typedef struct RootGroup {
    uint32_t owner; // the region offset of the Arena, in units of 8 bytes; 0 while the group is free
    uint32_t next;  // the root_number of the owner's next group, or of the next free one
    Ref roots[ROOTS_PER_GROUP];
} RootGroup;

// The blocks that an arena has taken from one space, and the unused end of the newest.
typedef struct BlockList {
    struct Block *blocks;
    char *top, *end;
    size_t total;
} BlockList;

struct Arena {
    BlockList hot, cold;
    uint32_t root_groups;   // the root_number of the newest group, or 0
    uint32_t unused_roots;  // how many of its roots were never handed out
    uint32_t released_root; // the root_number of the head of a list through the released roots, or 0
};

// Names a word of SPACE_ROOTS; never 0.
static inline uint32_t root_number(const void *address) {
    return region_offset(address) / sizeof(Ref);
}

static inline void *root_numbered(uint32_t number) {
    return number ? region_address(number * (uint32_t)sizeof(Ref)) : NULL;
}

static inline Arena *root_group_owner(const RootGroup *group) {
    return group->owner ? region_address(group->owner * 8) : NULL;
}

// The owner of the weak roots, or NULL if none was ever made.
extern Arena *roots_weak_owner;

void roots_release_all(Arena *owner);
// The memory that arenas other than the permanent one hold.
size_t arena_releasable_bytes(void);
