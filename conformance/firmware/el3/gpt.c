#include "el3/gpt.h"

#define LEVEL1_SIZE UINT64_C(0x20000)
#define REGION_SIZE (UINT64_C(1) << 30) /* of one level-0 entry */

#define LEVEL0_ENTRIES (UINT64_C(1) << (PROTECTED_BITS - 30))
#define LEVEL0_OFFSET (PROTECTED_BITS > 32 ? ROOT_MEMORY_SIZE / 2 : LEVEL1_SIZE)
#define DEVICE_LEVEL1 (ROOT_MEMORY_BASE + 2 * LEVEL1_SIZE)
#define EVERY_GPI UINT64_C(0x1111111111111111)

/* The protected size, 4 KiB granules, write-back inner-shareable walks, checks on. */
#define GPCCR (PROTECTED_SIZE_CODE | 1u << 8 | 1u << 10 | 3u << 12 | 1u << 16)

enum { TYPE_BLOCK = 1, TYPE_TABLE = 3, GRANULES_PER_ENTRY = 16 };

static uint64_t device_base, device_size;

static uint64_t *word_at(uint64_t pa)
{
    uint64_t *granule = platform_map(PAS_ROOT, pa - pa % GRANULE_SIZE);
    return &granule[pa % GRANULE_SIZE / 8];
}

static uint64_t *level0_entry(uint64_t table, uint64_t pa)
{
    return word_at(table + LEVEL0_OFFSET + 8 * (pa / REGION_SIZE));
}

static uint64_t level1_table(uint64_t table, uint64_t pa)
{
    if (gpt_has_device_granule(pa))
        return DEVICE_LEVEL1;
    return table + (FAR_MEMORY_SIZE && pa >= FAR_MEMORY_BASE ? LEVEL1_SIZE : 0);
}

static uint64_t *level1_entry(uint64_t table, uint64_t pa)
{
    return word_at(level1_table(table, pa) + 8 * (pa % REGION_SIZE / GRANULE_SIZE / GRANULES_PER_ENTRY));
}

static unsigned gpi_shift(uint64_t pa)
{
    return 4 * (pa / GRANULE_SIZE % GRANULES_PER_ENTRY);
}

enum gpi gpt_read_in(uint64_t table, uint64_t pa)
{
    return (enum gpi)(*level1_entry(table, pa) >> gpi_shift(pa) & 0xf);
}

void gpt_write_in(uint64_t table, uint64_t pa, enum gpi gpi)
{
    /* One store, so that a walk never sees a third value. */
    uint64_t *entry = level1_entry(table, pa);
    *entry = (*entry & ~(UINT64_C(0xf) << gpi_shift(pa))) | (uint64_t)gpi << gpi_shift(pa);
    platform_barrier();
}

void gpt_build(uint64_t table)
{
    for (uint64_t offset = 0; offset < MEMORY_BANKS * LEVEL1_SIZE; offset += 8)
        *word_at(table + offset) = GPI_NONE;
    for (uint64_t number = 0; number < MEMORY_GRANULES; number++)
        gpt_write_in(table, numbered_granule(number), GPI_NS);

    for (unsigned region = 0; region < LEVEL0_ENTRIES; region++)
        *level0_entry(table, region * REGION_SIZE) = GPI_NONE << 4 | TYPE_BLOCK;
    *level0_entry(table, ROOT_MEMORY_BASE) = GPI_ROOT << 4 | TYPE_BLOCK;
    *level0_entry(table, MEMORY_BASE) = table | TYPE_TABLE;
    *level0_entry(table, FAR_MEMORY_BASE) = level1_table(table, FAR_MEMORY_BASE) | TYPE_TABLE;
    platform_barrier();
}

void gpt_add_device_memory(uint64_t base, uint64_t size)
{
    device_base = base;
    device_size = size;
    for (uint64_t offset = 0; offset < LEVEL1_SIZE; offset += 8)
        *word_at(DEVICE_LEVEL1 + offset) = GPI_ROOT * EVERY_GPI;
    for (uint64_t pa = base; pa < base + size; pa += GRANULE_SIZE)
        gpt_write(pa, GPI_NS);
    *level0_entry(ROOT_MEMORY_BASE, base) = DEVICE_LEVEL1 | TYPE_TABLE;
    platform_barrier();
}

bool gpt_has_device_granule(uint64_t pa)
{
    return pa % GRANULE_SIZE == 0 && pa - device_base < device_size;
}

uint64_t gpt_base_register(uint64_t table)
{
    return (table + LEVEL0_OFFSET) / GRANULE_SIZE;
}

void gpt_load(uint64_t table)
{
    platform_enable_gpc(GPCCR, gpt_base_register(table));
}
