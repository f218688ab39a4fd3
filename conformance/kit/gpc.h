/* The granule protection check, for 4 KiB granules and 1 GiB to a level-0 entry. */
#ifndef KIT_GPC_H
#define KIT_GPC_H

#include "kit.h"

enum {
    GPC_GRANULE_SHIFT = 12,
    GPC_LEVEL1_SHIFT = 16,
    GPC_LEVEL0_SHIFT = 30,
    GPC_LEVEL1_ENTRIES = 1 << (GPC_LEVEL0_SHIFT - GPC_LEVEL1_SHIFT),
    GPC_GRANULES_PER_ENTRY = 16,
};

enum gpi { GPI_NONE = 0, GPI_SECURE = 8, GPI_NS, GPI_ROOT, GPI_REALM, GPI_ANY = 15 };

/*
 * What decides accesses to the addresses of one level-0 entry: a level-1 table or, without one,
 * the same GPI for all. Where a walk would fault the GPI is "none", since no access passes.
 */
struct gpc_region {
    const uint64_t *table;
    enum gpi gpi;
};

uint64_t gpc_protected_size(void);
/* So many level-0 descriptors, or NULL unless all of them exist. */
const uint64_t *gpc_level0(uint64_t first, size_t count);
struct gpc_region gpc_region(uint64_t level0_index);

/* The effective GPIs of one level-1 entry's 16 granules, four bits each. */
uint64_t gpc_gpis(struct gpc_region region, size_t level1_index);

static inline enum gpi gpc_select(uint64_t gpis, unsigned granule)
{
    return (enum gpi)(gpis >> 4 * granule & 0xf);
}

/* The verdict of a walk from `kit_gpc`; and that of the running CPU, which a design may change. */
bool gpc_walk_allows(enum kit_pas pas, uint64_t pa);
bool gpc_allows(enum kit_pas pas, uint64_t pa);

/* `kit_access` for the hardware itself, which keeps no pointer and is no point of a race. */
void *gpc_access(enum kit_pas pas, uint64_t pa, size_t size);
/* The same for a load or store of 8 aligned bytes, which may also reach a device. */
uint64_t *gpc_word(enum kit_pas pas, uint64_t pa);

#endif
