// Facts, and deciding comparisons from them.
#include "compiler/ssa/knowledge.h"

#include "compiler/ssa/emit.h"

typedef enum __attribute__((packed)) FactKind {
    FACT_RELATION,    // the subject stands in `relation` to `other`
    FACT_STAMP,       // of a reference
    FACT_FIELD,       // the immutable field at `offset` holds `other`, unless that is NULL
    FACT_INITIALIZED, // the subject is a class constant
} FactKind;

typedef struct Fact {
    struct Fact *next;
    const Block *block;
    uint32_t age;
    FactKind kind;
    Relation relation;
    union {
        struct {
            Node *other;
            int32_t offset;
        };
        Stamp stamp;
    };
} Fact;

// How far back a query looks, which keeps long chains of tests on one value from costing quadratic time.
enum { FACTS_SEARCHED = 40 };

typedef struct FactSearch {
    const Graph *graph;
    const Block *block;
    Fact *next;
    unsigned searched;
} FactSearch;

static inline Fact *next_fact(FactSearch *search, FactKind kind) {
    while (search->next && search->next->age == search->graph->knowledge_age &&
           search->searched++ < FACTS_SEARCHED) {
        Fact *fact = search->next;
        search->next = fact->next;
        if (fact->kind == kind && block_dominates(fact->block, search->block))
            return fact;
    }
    return NULL;
}

#define FOR_EACH_FACT(fact, kind, graph, block, subject) \
    for (FactSearch search = {graph, block, (subject)->facts, 0}; search.next; search.next = NULL) \
        for (Fact *fact = next_fact(&search, kind); fact; fact = next_fact(&search, kind))

static Fact *add_fact(Graph *graph, const Block *block, Node *subject, FactKind kind) {
    Fact *fact = COMPILATION_NEW(graph->compilation, Fact, 1);
    *fact = (Fact){.next = subject->facts, .block = block, .age = graph->knowledge_age, .kind = kind};
    return subject->facts = fact;
}

void knowledge_forget(Graph *graph) {
    graph->knowledge_age++;
}

bool relation_holds(int64_t left, Relation relation, int64_t right) {
    // Sign extension keeps the unsigned order of ints.
    switch (relation) {
    case IF_EQUAL: return left == right;
    case IF_LESS: return left < right;
    case IF_GREATER: return left > right;
    case IF_BELOW: return (uint64_t)left < (uint64_t)right;
    case IF_ABOVE: return (uint64_t)left > (uint64_t)right;
    default: return !relation_holds(left, relation_negate(relation), right);
    }
}

// The values of `range` that can stand in the relation to one of `other`.
static Stamp restrict_range(Stamp range, Relation relation, Stamp other) {
    Stamp allowed = stamp_of_type(TYPE_LONG);
    switch (relation) {
    case IF_EQUAL: allowed = other; break;
    case IF_NOT_EQUAL:
        if (other.low == other.high && range.low < range.high) {
            range.low += range.low == other.low;
            range.high -= range.high == other.low;
        }
        break;
    case IF_LESS: allowed.high = other.high - 1; break;
    case IF_LESS_EQUAL: allowed.high = other.high; break;
    case IF_GREATER: allowed.low = other.low + 1; break;
    case IF_GREATER_EQUAL: allowed.low = other.low; break;
    case IF_BELOW:
    case IF_BELOW_EQUAL:
        if (other.low >= 0)
            allowed = (Stamp){.low = 0, .high = other.high - (relation == IF_BELOW)};
        break;
    case IF_ABOVE:
    case IF_ABOVE_EQUAL:
        if (range.low >= 0)
            allowed.low = (other.low > 0 ? other.low : 0) + (relation == IF_ABOVE);
        break;
    }
    return stamp_intersect(TYPE_LONG, range, allowed);
}

Stamp stamp_at(const Graph *graph, const Block *block, const Node *node) {
    Stamp stamp = node->stamp;
    if (node->type == TYPE_REFERENCE) {
        FOR_EACH_FACT(fact, FACT_STAMP, graph, block, node)
            stamp = stamp_intersect(TYPE_REFERENCE, stamp, fact->stamp);
    } else {
        FOR_EACH_FACT(fact, FACT_RELATION, graph, block, node)
            stamp = restrict_range(stamp, fact->relation, fact->other->stamp);
    }
    return stamp;
}

// The outcomes that a relation allows, of the five that two integers can have.
static unsigned relation_outcomes(Relation relation) {
    enum { EQUAL = 1, LESS_BELOW = 2, LESS_ABOVE = 4, GREATER_BELOW = 8, GREATER_ABOVE = 16, ALL = 31 };
    static const uint8_t outcomes[] = {EQUAL, LESS_BELOW | LESS_ABOVE, GREATER_BELOW | GREATER_ABOVE,
                                       LESS_BELOW | GREATER_BELOW, LESS_ABOVE | GREATER_ABOVE};
    return relation & 1 ? ALL ^ outcomes[relation / 2] : outcomes[relation / 2];
}

static Truth decide_by_same_pair(const Graph *graph, const Block *block, Comparison comparison) {
    unsigned possible = ~0U;
    FOR_EACH_FACT(fact, FACT_RELATION, graph, block, comparison.left)
        if (fact->other == comparison.right)
            possible &= relation_outcomes(fact->relation);
    if (!(possible & relation_outcomes(relation_negate(comparison.relation))))
        return TRUTH_TRUE;
    return possible & relation_outcomes(comparison.relation) ? TRUTH_UNKNOWN : TRUTH_FALSE;
}

// An int as another plus a constant, without overflow.
typedef struct Sum {
    const Node *base;
    int64_t addend;
} Sum;

static Sum as_sum(const Graph *graph, const Block *block, const Node *node) {
    if (node->op == OP_ADD && node->type == TYPE_INT && node_is_constant(node->inputs[1])) {
        Stamp base = stamp_at(graph, block, node->inputs[0]);
        int64_t addend = node->inputs[1]->bits;
        if (node->flags & NODE_NO_OVERFLOW ||
            (base.low + addend >= INT32_MIN && base.high + addend <= INT32_MAX))
            return (Sum){node->inputs[0], addend};
    }
    return (Sum){node, 0};
}

// Whether left <= right + slack can be shown, through at most `steps` facts.
static bool is_at_most(const Graph *graph, const Block *block, const Node *left, Sum right, int64_t slack,
                       unsigned steps) {
    Sum sum = as_sum(graph, block, left);
    if (sum.base == right.base)
        return sum.addend <= right.addend + slack;
    if (!steps--)
        return false;
    if (sum.base != left && is_at_most(graph, block, sum.base, right, slack - sum.addend, steps + 1))
        return true;
    FOR_EACH_FACT(fact, FACT_RELATION, graph, block, left) {
        bool is_strict =
            fact->relation == IF_LESS || (fact->relation == IF_BELOW && fact->other->stamp.low >= 0);
        if ((is_strict || fact->relation == IF_LESS_EQUAL || fact->relation == IF_EQUAL) &&
            !node_is_constant(fact->other) &&
            is_at_most(graph, block, fact->other, right, slack + is_strict, steps))
            return true;
    }
    // A mask or divisor that is not negative bounds the result.
    if (left->op == OP_AND || left->op == OP_REMAINDER)
        for (unsigned i = left->op == OP_REMAINDER; i < 2; i++) {
            const Node *bound = left->inputs[i];
            Sum parts = as_sum(graph, block, bound);
            if (stamp_at(graph, block, parts.base).low + parts.addend >= 0 &&
                is_at_most(graph, block, bound, right, slack + (left->op == OP_REMAINDER), steps))
                return true;
        }
    return false;
}

// Whether left < right, or left <= right.
static Truth decide_order(const Graph *graph, const Block *block, Comparison comparison, Stamp left,
                          Stamp right) {
    bool is_strict = comparison.relation == IF_LESS;
    if (relation_holds(left.high, comparison.relation, right.low))
        return TRUTH_TRUE;
    if (!relation_holds(left.low, comparison.relation, right.high))
        return TRUTH_FALSE;
    if (comparison.left->type != TYPE_INT || node_is_constant(comparison.left) ||
        node_is_constant(comparison.right))
        return TRUTH_UNKNOWN;
    unsigned steps = graph->compilation->tier == TIER_OPTIMIZED ? 2 : 1;
    if (is_at_most(graph, block, comparison.left, as_sum(graph, block, comparison.right), -is_strict, steps))
        return TRUTH_TRUE;
    if (is_at_most(graph, block, comparison.right, as_sum(graph, block, comparison.left), -!is_strict, steps))
        return TRUTH_FALSE;
    return TRUTH_UNKNOWN;
}

static Truth truth_negate(Truth truth) {
    return truth == TRUTH_UNKNOWN ? truth : !truth;
}

static Truth decide_integers(const Graph *graph, const Block *block, Comparison comparison) {
    Stamp left = stamp_at(graph, block, comparison.left);
    Stamp right = stamp_at(graph, block, comparison.right);
    if (left.low == left.high && right.low == right.high)
        return relation_holds(left.low, comparison.relation, right.low);
    switch (comparison.relation) {
    case IF_EQUAL: return left.high < right.low || right.high < left.low ? TRUTH_FALSE : TRUTH_UNKNOWN;
    case IF_LESS:
    case IF_LESS_EQUAL: return decide_order(graph, block, comparison, left, right);
    case IF_BELOW:
    case IF_BELOW_EQUAL:
        if (left.low < 0 || right.low < 0)
            return TRUTH_UNKNOWN;
        comparison.relation = comparison.relation == IF_BELOW ? IF_LESS : IF_LESS_EQUAL;
        return decide_order(graph, block, comparison, left, right);
    default: return truth_negate(decide_integers(graph, block, comparison_negate(comparison)));
    }
}

static bool is_allocation(const Node *node) {
    return node->op == OP_NEW || node->op == OP_NEW_ARRAY;
}

// Of two different nodes.
static bool are_distinct_objects(const Graph *graph, const Block *block, const Node *left,
                                 const Node *right) {
    if (node_is_constant(right))
        return stamp_at(graph, block, left).is_not_null;
    bool left_is_old = left->op == OP_OBJECT || left->op == OP_PARAMETER;
    if (right->op == OP_OBJECT)
        return left->op == OP_OBJECT || node_is_constant(left) || is_allocation(left);
    return is_allocation(right) && (is_allocation(left) || left_is_old);
}

Truth comparison_decide(const Graph *graph, const Block *block, Comparison comparison) {
    if (type_is_floating(comparison.left->type))
        return TRUTH_UNKNOWN;
    if (comparison.left == comparison.right)
        return relation_holds(0, comparison.relation, 0);
    Truth truth = comparison.left->facts ? decide_by_same_pair(graph, block, comparison) : TRUTH_UNKNOWN;
    if (truth != TRUTH_UNKNOWN)
        return truth;
    if (comparison.left->type != TYPE_REFERENCE)
        return decide_integers(graph, block, comparison);
    if (are_distinct_objects(graph, block, comparison.left, comparison.right))
        return comparison.relation == IF_NOT_EQUAL;
    return TRUTH_UNKNOWN;
}

void learn_stamp(Graph *graph, Block *block, Node *object, Stamp stamp) {
    if (!node_has(object, OP_IS_FLOATING))
        add_fact(graph, block, object, FACT_STAMP)->stamp = stamp;
}

static void learn_relation(Graph *graph, Block *block, Comparison comparison) {
    if (node_has(comparison.left, OP_IS_FLOATING))
        return;
    Fact *fact = add_fact(graph, block, comparison.left, FACT_RELATION);
    fact->relation = comparison.relation;
    fact->other = comparison.right;
}

void learn_comparison(Graph *graph, Block *block, Comparison comparison) {
    Node *left = comparison.left;
    Node *right = comparison.right;
    if (type_is_floating(left->type))
        return;
    if (left->type == TYPE_REFERENCE && node_is_constant(right) && comparison.relation == IF_NOT_EQUAL) {
        learn_stamp(graph, block, left, (Stamp){.is_not_null = true});
        return;
    }
    learn_relation(graph, block, comparison);
    learn_relation(graph, block, comparison_swap(comparison));
    if (left->op == OP_INSTANCE_OF && node_equals(right, 0)) {
        Stamp stamp =
            comparison.relation == IF_NOT_EQUAL ? stamp_of_class(left->class) : (Stamp){.class = NULL};
        stamp.is_not_null =
            comparison.relation == (left->flags & NODE_TRUE_IF_NULL ? IF_EQUAL : IF_NOT_EQUAL);
        if (stamp.class || stamp.is_not_null)
            learn_stamp(graph, block, left->inputs[0], stamp);
    } else if (left->op == OP_CLASS_OF && node_is_constant(right) && comparison.relation == IF_EQUAL) {
        learn_stamp(graph, block, left->inputs[0], stamp_of_exact_class(class_of_constant(right)));
    }
}

Node *known_field_value(const Graph *graph, const Block *block, const Node *object, int32_t offset) {
    FOR_EACH_FACT(fact, FACT_FIELD, graph, block, object)
        if (fact->offset == offset)
            return fact->other ? node_resolve(fact->other) : NULL;
    return NULL;
}

static void learn_field_value(Graph *graph, const Node *store) {
    // Bytecode may assign a final field twice. After paths have merged, the first value is then not certain.
    for (Fact *earlier = store->inputs[0]->facts; earlier; earlier = earlier->next)
        if (earlier->kind == FACT_FIELD && earlier->offset == store->offset)
            earlier->other = NULL;
    Fact *fact = add_fact(graph, store->block, store->inputs[0], FACT_FIELD);
    fact->offset = store->offset;
    fact->other = store->inputs[1];
}

bool known_initialized(Graph *graph, const Block *block, Class *class) {
    if (class_state(class) == CLASS_INITIALIZED)
        return true;
    FactSearch search = {graph, block, constant_class(graph, class)->facts, 0};
    return next_fact(&search, FACT_INITIALIZED) != NULL;
}

void learn_initialized(Graph *graph, Block *block, Class *class) {
    add_fact(graph, block, constant_class(graph, class), FACT_INITIALIZED);
}

void learn_from_edge(Graph *graph, Block *block) {
    if (block->predecessors.count != 1)
        return;
    Block *predecessor = block->predecessors.items[0];
    Node *end = predecessor->last;
    bool is_first = predecessor->successors.items[0] == block;
    if (end->op == OP_BRANCH)
        learn_comparison(graph, block, is_first ? comparison_of(end) : comparison_negate(comparison_of(end)));
    else if (end->op == OP_TRY && is_first && end->previous->op == OP_INITIALIZE)
        learn_initialized(graph, block, end->previous->class);
}

void learn_from_node(Graph *graph, Node *node) {
    if (node->op == OP_GUARD)
        learn_comparison(graph, node->block, comparison_of(node));
    else if (node->op == OP_STORE_FIELD && node->flags & NODE_IMMUTABLE)
        learn_field_value(graph, node);
    else if (node->op == OP_INITIALIZE && !(node->next && node->next->op == OP_TRY))
        learn_initialized(graph, node->block, node->class);
}
