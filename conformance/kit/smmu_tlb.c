#include "smmu_tlb.h"

#include <stdlib.h>

static struct translation *entries;
static size_t count, capacity;

static bool find(unsigned vmid, uint64_t ipa, struct translation *found)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        const struct translation *held = &entries[i];
        if (held->vmid != vmid || ipa - held->ipa >= level_size(held->level))
            continue;
        if (!any || !held->is_table || held->level > found->level)
            *found = *held;
        if (!held->is_table)
            return true;
        any = true;
    }
    return any;
}

static void add(struct translation entry)
{
    if (count == capacity) {
        capacity = 2 * capacity + 16;
        if (!(entries = realloc(entries, capacity * sizeof *entries)))
            kit_panic("the kit has no memory for the SMMU's TLB");
    }
    entries[count++] = entry;
}

const struct stage2_cache smmu_tlb = {find, add};

void smmu_tlb_invalidate(const struct invalidation *what)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!tlb_reaches(what, &entries[i]))
            entries[kept++] = entries[i];
    count = kept;
}
