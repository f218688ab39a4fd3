#include "nanozone/monitor/gpts.h"

#include <string.h>

#include "safeguards.h"

/* 4 TiB protected, 4 KiB granules, write-back inner-shareable walks, checks on. */
#define GPCCR (3 | BIT(8) | BIT(10) | UINT64_C(3) << 12 | GPCCR_GPC)
#define NO_STRIDE (UINT64_C(16) << 32)

#define LEVEL1_SIZE UINT64_C(0x20000)
/* The memory that one granule of a level-1 table describes. */
#define STRETCH (2 * GRANULE_SIZE * GRANULE_SIZE)

enum { LEVEL0_ENTRIES = 4096, TYPE_BLOCK = 1, TYPE_TABLE = 3, BANK_COUNT = 4 };

static const uint64_t banks[BANK_COUNT] = {MEMORY_BASE, BANK_A, BANK_B, BANK_FAR};
_Static_assert(TABLE_COUNT * (1 + BANK_COUNT) * LEVEL1_SIZE == GPTS_SIZE, "the tables fill it");

static bool locked;

/* Level 0 comes first, and then a level-1 table for each bank. */
static uint64_t level0_of(enum table table)
{
    return GPTS_BASE + table * (1 + BANK_COUNT) * LEVEL1_SIZE;
}

/* 0 outside the banks. */
static uint64_t level1_of(enum table table, uint64_t pa)
{
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        if (pa / GIGABYTE == banks[bank] / GIGABYTE)
            return level0_of(table) + (1 + bank) * LEVEL1_SIZE;
    return 0;
}

/* The part of the table for the stretch that starts at `pa`, if the range has all of it. */
static uint8_t *whole_stretch(enum table table, uint64_t pa, uint64_t end)
{
    if (pa % STRETCH != 0 || end - pa < STRETCH)
        return NULL;
    return platform_map(PAS_ROOT, level1_of(table, pa) + pa % GIGABYTE / STRETCH * GRANULE_SIZE);
}

static void assign(enum table table, uint64_t base, uint64_t size, enum gpi gpi)
{
    for (uint64_t pa = base; pa < base + size;) {
        uint8_t *entries = whole_stretch(table, pa, base + size);
        if (entries)
            memset(entries, (int)(gpi << 4 | gpi), GRANULE_SIZE);
        else
            gpt_write_in(level1_of(table, pa), pa, gpi);
        pa += entries ? STRETCH : GRANULE_SIZE;
    }
    platform_barrier();
}

static uint64_t level0_descriptor(enum table table, uint64_t pa)
{
    if (gpts_cover(pa))
        return level1_of(table, pa) | TYPE_TABLE;
    enum gpi root = SAFEGUARD(gpts_in_root) ? GPI_ROOT : GPI_ANY;
    return (pa == GPTS_BASE ? root : GPI_NONE) << 4 | TYPE_BLOCK;
}

static void build(enum table table)
{
    for (uint64_t index = 0; index < LEVEL0_ENTRIES; index++) {
        uint64_t descriptor = level0_descriptor(table, index * GIGABYTE);
        platform_write(PAS_ROOT, level0_of(table) + 8 * index, &descriptor, sizeof descriptor);
    }
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        assign(table, banks[bank], GIGABYTE, GPI_NS);
}

void gpts_initialize(void)
{
    for (enum table table = OS_GPT; table < TABLE_COUNT; table++)
        build(table);
    assign(OS_GPT, PHYSICAL(PEER_VA), GRANULE_SIZE, GPI_NONE);
    if (SAFEGUARD(gpt_per_process))
        assign(PROC_GPT, PHYSICAL(PEER_VA), GRANULE_SIZE, GPI_NONE);
    machine_configure_smmu(SAFEGUARD(smmu_gpc) ? GPCCR : 0, level0_of(OS_GPT) / GRANULE_SIZE);
}

void gpts_enable(void)
{
    load_table(OS_GPT);
    machine_write(GPCCR_EL3, GPCCR);
    machine_invalidate_gpt(THIS_CORE);
}

bool gpts_try_lock(void)
{
    if (locked && SAFEGUARD(gpt_spinlock))
        return false;
    return locked = true;
}

void gpts_unlock(void)
{
    locked = false;
}

bool gpts_cover(uint64_t pa)
{
    return level1_of(OS_GPT, pa) != 0;
}

bool gpts_give_to_os(uint64_t base, uint64_t size)
{
    for (uint64_t pa = base; pa < base + size;) {
        const uint8_t *entries = whole_stretch(OS_GPT, pa, base + size);
        bool alike = !entries || (entries[0] >> 4 == GPI_NS &&
                                  memcmp(entries, entries + 1, GRANULE_SIZE - 1) == 0);
        if (!alike || gpt_read_in(level1_of(OS_GPT, pa), pa) != GPI_NS)
            return false;
        pa += entries ? STRETCH : GRANULE_SIZE;
    }
    return true;
}

void gpts_assign(uint64_t base, uint64_t size, struct gpis gpis)
{
    for (enum table table = OS_GPT; table < TABLE_COUNT; table++)
        assign(table, base, size, table == PROC_GPT ? gpis.proc : gpis.os);
}

void gpts_invalidate(void)
{
    if (SAFEGUARD(invalidate_on_delegation))
        machine_invalidate_gpt(ALL_CORES);
    if (SAFEGUARD(invalidate_smmu))
        machine_invalidate_smmu();
}

uint64_t window_over(uint64_t base)
{
    /* A size of 0 is one gigabyte. A stride of 0 repeats the window every terabyte. */
    return base / GIGABYTE | (SAFEGUARD(no_window_repeats) ? NO_STRIDE : 0);
}

uint64_t current_window(void)
{
    return machine_read(GPCCR_EL3) & GPCCR_GPCBW ? machine_read(GPCBW_EL3) : NO_WINDOW;
}

void load_window(uint64_t window)
{
    /* No value of GPCBW_EL3 is an empty window. */
    machine_write(GPCBW_EL3, window);
    machine_write(GPCCR_EL3, window == NO_WINDOW ? GPCCR : GPCCR | GPCCR_GPCBW);
}

bool table_is_loaded(enum table table)
{
    return machine_read(GPTBR_EL3) == level0_of(table) / GRANULE_SIZE;
}

void load_table(enum table table)
{
    machine_write(GPTBR_EL3, level0_of(table) / GRANULE_SIZE);
}

struct view borrow_view(enum table table, uint64_t window)
{
    struct view own = {machine_read(GPTBR_EL3), current_window()};
    load_table(table);
    load_window(window);
    machine_invalidate_gpt(THIS_CORE);
    return own;
}

void restore_view(struct view view)
{
    machine_write(GPTBR_EL3, view.gptbr);
    load_window(view.window);
    machine_invalidate_gpt(THIS_CORE);
}

void scrub(uint64_t base, uint64_t size)
{
    struct view own = borrow_view(PROC_GPT, window_over(base));
    machine_zero(base, size);
    restore_view(own);
}
