/*
 * What the CPUs may have cached of Realms' tables. One TLB stands for all of them, since any could
 * have fetched any entry, and it never evicts.
 */
#ifndef KIT_TLB_H
#define KIT_TLB_H

#include "kit.h"

enum { TLB_LAST_LEVEL = 3 };

/* A page, a block, or the link to a table. */
struct translation {
    unsigned vmid;
    int level;
    uint64_t ipa; /* where it starts */
    uint64_t descriptor;
    bool is_table;
};

static inline unsigned level_shift(int level)
{
    return 12 + 9 * (unsigned)(TLB_LAST_LEVEL - level);
}

static inline uint64_t level_size(int level)
{
    return UINT64_C(1) << level_shift(level);
}

/* For the running CPU: a page or block if it has one, and otherwise the deepest table. */
bool tlb_find(unsigned vmid, uint64_t ipa, struct translation *found);
void tlb_add(struct translation entry);

enum tlb_kind { TLB_STAGE2 = 1, TLB_COMBINED = 2, TLB_BOTH = 3 };

struct invalidation {
    /* An entry of stage 2 alone, and its combination with stage 1, go by different instructions. */
    enum tlb_kind kinds;
    bool broadcast;
    bool every_vmid, leaves_only;
    unsigned vmid;
    uint64_t ipa, size;
    /* With a hint, pages and blocks of other levels stay, and so do tables from that level down. */
    bool hinted;
    int level;
};

bool tlb_reaches(const struct invalidation *what, const struct translation *entry);

/* It takes effect at the CPU's next tlb_complete. */
void tlb_invalidate(struct invalidation what);
void tlb_complete(bool broadcast_too);

/* The Host picks the CPU for each call, so a local invalidation counts only on the way into a Realm. */
void tlb_enter_realm(void);
void tlb_return_to_host(void);

#endif
