#include "gpc.h"

#include "footprint.h"
#include "port.h"
#include "race.h"
#include "tdisp.h"

#define GPCCR_SIZE UINT64_C(7)
#define GPCCR_ENABLED (UINT64_C(1) << 16)
#define GPCCR_GEOMETRY (UINT64_C(3) << 14 | UINT64_C(0xf) << 20) /* PGS and L0GPTSZ */
#define GPTBR_ADDRESS UINT64_C(0xffffffffff)
#define TABLE_ADDRESS UINT64_C(0x000ffffffffe0000) /* aligned to the table's size */
#define EVERY_NIBBLE UINT64_C(0x1111111111111111)

enum { TYPE_MASK = 0xf, TYPE_BLOCK = 1, TYPE_TABLE = 3, TYPE_CONTIGUOUS = 1 };

struct kit_gpc_registers kit_gpc;

static bool is_valid(enum gpi gpi)
{
    return gpi == GPI_NONE || gpi == GPI_ANY || (gpi >= GPI_SECURE && gpi <= GPI_REALM);
}

/* The GPI of a Block or Contiguous descriptor. */
static enum gpi uniform_gpi(uint64_t descriptor)
{
    enum gpi gpi = gpc_select(descriptor, 1);
    return is_valid(gpi) ? gpi : GPI_NONE;
}

uint64_t gpc_protected_size(void)
{
    static const unsigned bits[] = {32, 36, 40, 42, 44, 48, 52};
    uint64_t encoding = kit_gpc.gpccr & GPCCR_SIZE;
    if (encoding >= sizeof bits / sizeof *bits || kit_gpc.gpccr & GPCCR_GEOMETRY)
        kit_panic("GPCCR_EL3 must select a valid size, 4 KiB granules and 1 GiB regions");
    return UINT64_C(1) << bits[encoding];
}

/* Table reads are not themselves checked, but they must stay within the protected size. */
static const uint64_t *read_table(uint64_t pa, size_t entries)
{
    return pa < gpc_protected_size() ? port.physical(pa, 8 * entries) : NULL;
}

const uint64_t *gpc_level0(uint64_t first, size_t count)
{
    uint64_t size = 8 * (gpc_protected_size() >> GPC_LEVEL0_SHIFT);
    uint64_t table = (kit_gpc.gptbr & GPTBR_ADDRESS) << 12 & ~(size - 1);
    return read_table(table + 8 * first, count);
}

struct gpc_region gpc_region(uint64_t level0_index)
{
    if (!(kit_gpc.gpccr & GPCCR_ENABLED))
        return (struct gpc_region){.gpi = GPI_ANY};

    const uint64_t *entry = gpc_level0(level0_index, 1);
    struct gpc_region region = {.gpi = GPI_NONE};
    if (entry && (*entry & ~TABLE_ADDRESS) == TYPE_TABLE)
        region.table = read_table(*entry & TABLE_ADDRESS, GPC_LEVEL1_ENTRIES);
    else if (entry && (*entry & TYPE_MASK) == TYPE_BLOCK && *entry >> 8 == 0)
        region.gpi = uniform_gpi(*entry);
    return region;
}

uint64_t gpc_gpis(struct gpc_region region, size_t level1_index)
{
    if (!region.table)
        return region.gpi * EVERY_NIBBLE;

    uint64_t descriptor = region.table[level1_index];
    if ((descriptor & TYPE_MASK) == TYPE_CONTIGUOUS) {
        uint64_t size_code = descriptor >> 8;
        return size_code >= 1 && size_code <= 3 ? uniform_gpi(descriptor) * EVERY_NIBBLE : 0;
    }
    /* One reserved GPI makes the whole descriptor invalid. */
    for (unsigned granule = 0; granule < GPC_GRANULES_PER_ENTRY; granule++)
        if (!is_valid(gpc_select(descriptor, granule)))
            return 0;
    return descriptor;
}

bool gpc_walk_allows(enum kit_pas pas, uint64_t pa)
{
    if (!(kit_gpc.gpccr & GPCCR_ENABLED))
        return true;
    if (pa >= gpc_protected_size())
        return pas == KIT_PAS_NS;

    struct gpc_region region = gpc_region(pa >> GPC_LEVEL0_SHIFT);
    uint64_t gpis = gpc_gpis(region, (pa >> GPC_LEVEL1_SHIFT) % GPC_LEVEL1_ENTRIES);
    enum gpi gpi = gpc_select(gpis, (pa >> GPC_GRANULE_SHIFT) % GPC_GRANULES_PER_ENTRY);
    return gpi == GPI_ANY || gpi == (enum gpi)(GPI_SECURE + pas);
}

bool gpc_allows(enum kit_pas pas, uint64_t pa)
{
    bool is_replaced = port.design && port.design->gpc_allows;
    return is_replaced ? port.design->gpc_allows(pas, pa) : gpc_walk_allows(pas, pa);
}

void *gpc_access(enum kit_pas pas, uint64_t pa, size_t size)
{
    const uint64_t granule_size = UINT64_C(1) << GPC_GRANULE_SHIFT;
    if (size > granule_size - pa % granule_size)
        kit_panic("an access crosses a granule boundary");
    return gpc_allows(pas, pa) ? port.physical(pa, size) : NULL;
}

uint64_t *gpc_word(enum kit_pas pas, uint64_t pa)
{
    if (!gpc_allows(pas, pa))
        return NULL;
    uint64_t *word = port.physical(pa, sizeof *word);
    return word ? word : tdisp_word(pas, pa);
}

void *kit_access(enum kit_pas pas, uint64_t pa, size_t size)
{
    if (pas == KIT_PAS_NS)
        race_point();
    footprint_map(pa, pas != KIT_PAS_NS); /* The Host's memory may be gone by the next step. */
    return gpc_access(pas, pa, size);
}
