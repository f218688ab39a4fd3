/* A Realm's stage-2 translation tables. */
#ifndef RMM_RTT_H
#define RMM_RTT_H

#include "rmm/granule.h"
#include "rmm/interface.h"

enum { RTT_ENTRIES = 512, RTT_PAGE_LEVEL = 3, RTT_MAX_ROOTS = 16 };
enum { RTT_FIRST_BLOCK_LEVEL = 1 };

/* The shape of a Realm's tables. It never changes, so a copy needs no lock. */
struct rtt_tree {
    uint64_t root_pa;
    unsigned root_count;
    int root_level;
    unsigned ipa_bits;
    unsigned vmid;
};

enum hipas {
    HIPAS_UNASSIGNED,
    HIPAS_ASSIGNED,
    HIPAS_UNASSIGNED_NS,
    HIPAS_TABLE,
    HIPAS_ASSIGNED_NS,
    HIPAS_ASSIGNED_DEV, /* 2.0 */
};

/* A decoded descriptor. Fields that its HIPAS lacks are zero. */
struct rtt_entry {
    enum hipas hipas;
    enum ripas ripas;
    uint64_t pa;
    uint64_t attributes; /* the Host's, placed as in a descriptor */
};

/* A position in a locked table. */
struct rtt_cursor {
    struct granule *table;
    int level;
    uint64_t ipa; /* where the entry starts */
    unsigned vmid;
};

static inline unsigned rtt_level_shift(int level)
{
    return (unsigned)(12 + 9 * (RTT_PAGE_LEVEL - level));
}

static inline uint64_t rtt_entry_size(int level)
{
    return UINT64_C(1) << rtt_level_shift(level);
}

static inline uint64_t rtt_root_address(const struct rtt_tree *tree, uint64_t index)
{
    return tree->root_pa + index * GRANULE_SIZE;
}

static inline uint64_t rtt_ipa_size(const struct rtt_tree *tree)
{
    return UINT64_C(1) << tree->ipa_bits;
}

static inline uint64_t rtt_protected_size(const struct rtt_tree *tree)
{
    return rtt_ipa_size(tree) / 2;
}

static inline bool rtt_is_protected(const struct rtt_tree *tree, uint64_t ipa)
{
    return ipa < rtt_protected_size(tree);
}

static inline bool rtt_is_protected_page(const struct rtt_tree *tree, uint64_t ipa)
{
    return ipa % GRANULE_SIZE == 0 && rtt_is_protected(tree, ipa);
}

uint64_t rtt_vttbr(const struct rtt_tree *tree);
uint64_t rtt_vtcr(const struct rtt_tree *tree);

/* These fill a locked table that the hardware cannot reach yet. */
void rtt_fill_root(const struct rtt_tree *tree, struct granule *table);
void rtt_fill_child(struct granule *table, int level, struct rtt_entry parent);

/* Finds the one entry that says all that a locked table at `level` says. False if there is none. */
bool rtt_summarize(const struct granule *table, int level, struct rtt_entry *parent);

/* Locks the root table that covers `ipa`. The caller keeps the Realm alive until then. */
struct rtt_cursor rtt_lock_root(const struct rtt_tree *tree, uint64_t ipa);

/* Goes towards `level` as far as there are tables. Only the last one stays locked. */
void rtt_descend(struct rtt_cursor *cursor, uint64_t ipa, int level);

/* Both of the above. */
struct rtt_cursor rtt_walk(const struct rtt_tree *tree, uint64_t ipa, int level);

/* Moves on by one entry. False if that leaves the table; only the IPA is of use then. */
bool rtt_advance(struct rtt_cursor *cursor);

struct rtt_entry rtt_read(const struct rtt_cursor *cursor);

/* When this returns, no TLB holds anything that came from the old entry. */
void rtt_write(const struct rtt_cursor *cursor, struct rtt_entry entry);

/* The `top` result of a command whose walk for `ipa` ended at `cursor`. */
uint64_t rtt_next_live(struct rtt_cursor cursor, uint64_t ipa);

#endif
