#include "el3/gpt.h"

#define LEVEL1_BASE ROOT_MEMORY_BASE
#define LEVEL1_SIZE UINT64_C(0x20000)
#define LEVEL0_BASE (LEVEL1_BASE + LEVEL1_SIZE)
#define REGION_SIZE (UINT64_C(1) << 30) /* of one level-0 entry */

/* 4 GiB protected, 4 KiB granules, write-back inner-shareable walks, checks on. */
#define GPCCR (1u << 8 | 1u << 10 | 3u << 12 | 1u << 16)

enum { LEVEL0_ENTRIES = 4, TYPE_BLOCK = 1, TYPE_TABLE = 3, GRANULES_PER_ENTRY = 16 };

static uint64_t *word_at(uint64_t pa)
{
    uint64_t *granule = platform_map(PAS_ROOT, pa - pa % GRANULE_SIZE);
    return &granule[pa % GRANULE_SIZE / 8];
}

static uint64_t *level0_entry(uint64_t pa)
{
    return word_at(LEVEL0_BASE + 8 * (pa / REGION_SIZE));
}

static uint64_t *level1_entry(uint64_t pa)
{
    return word_at(LEVEL1_BASE + 8 * (pa % REGION_SIZE / GRANULE_SIZE / GRANULES_PER_ENTRY));
}

static unsigned gpi_shift(uint64_t pa)
{
    return 4 * (pa / GRANULE_SIZE % GRANULES_PER_ENTRY);
}

enum gpi gpt_read(uint64_t pa)
{
    return (enum gpi)(*level1_entry(pa) >> gpi_shift(pa) & 0xf);
}

void gpt_write(uint64_t pa, enum gpi gpi)
{
    /* One store, so that a walk never sees a third value. */
    uint64_t *entry = level1_entry(pa);
    *entry = (*entry & ~(UINT64_C(0xf) << gpi_shift(pa))) | (uint64_t)gpi << gpi_shift(pa);
    platform_barrier();
}

void gpt_initialize(void)
{
    for (uint64_t offset = 0; offset < LEVEL1_SIZE; offset += 8)
        *word_at(LEVEL1_BASE + offset) = GPI_NONE;
    for (uint64_t offset = 0; offset < MEMORY_SIZE; offset += GRANULE_SIZE)
        gpt_write(MEMORY_BASE + offset, GPI_NS);

    for (unsigned region = 0; region < LEVEL0_ENTRIES; region++)
        *level0_entry(region * REGION_SIZE) = GPI_NONE << 4 | TYPE_BLOCK;
    *level0_entry(ROOT_MEMORY_BASE) = GPI_ROOT << 4 | TYPE_BLOCK;
    *level0_entry(MEMORY_BASE) = LEVEL1_BASE | TYPE_TABLE;

    platform_barrier();
    platform_enable_gpc(GPCCR, LEVEL0_BASE / GRANULE_SIZE);
}
