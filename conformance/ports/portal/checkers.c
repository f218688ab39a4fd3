/*
 * Each unit has its own GPT base, and may use any GPI that its table has held for a granule since
 * the granule was last invalidated, whether or not it made an access meanwhile.
 */
#include <string.h>

#include "gpc.h"
#include "hardware.h"

enum {
    GRANULES = (MEMORY_SIZE + CHIP_SIZE) / GRANULE_SIZE,
    ENTRIES = GRANULES / GPC_GRANULES_PER_ENTRY,
};

static struct unit {
    struct kit_gpc_registers registers;
    uint64_t seen[ENTRIES];  /* the table when it was last looked at */
    uint8_t stale[GRANULES]; /* a bit for each address space that an earlier GPI let through */
} units[UNITS];

/* The kit walks from its one pair of registers. Returns the pair to put back. */
static struct kit_gpc_registers lend_registers(const struct unit *unit)
{
    struct kit_gpc_registers before = kit_gpc;
    kit_gpc = unit->registers;
    return before;
}

static uint8_t spaces_of(enum gpi gpi)
{
    return gpi == GPI_ANY ? 0xf : gpi >= GPI_SECURE ? (uint8_t)(1 << (gpi - GPI_SECURE)) : 0;
}

static void catch_up(struct unit *unit)
{
    struct kit_gpc_registers before = lend_registers(unit);
    const uint64_t *table = gpc_region(MEMORY_BASE >> GPC_LEVEL0_SHIFT).table;
    kit_gpc = before;
    if (!table || memcmp(table, unit->seen, sizeof unit->seen) == 0)
        return;
    for (unsigned entry = 0; entry < ENTRIES; entry++) {
        for (unsigned i = 0; table[entry] != unit->seen[entry] && i < GPC_GRANULES_PER_ENTRY; i++)
            unit->stale[entry * GPC_GRANULES_PER_ENTRY + i] |=
                spaces_of(gpc_select(unit->seen[entry], i));
        unit->seen[entry] = table[entry];
    }
}

void checkers_catch_up(void)
{
    for (unsigned unit = 0; unit < UNITS; unit++)
        catch_up(&units[unit]);
}

void checker_load(unsigned unit, struct kit_gpc_registers registers)
{
    catch_up(&units[unit]);
    units[unit].registers = registers;
    catch_up(&units[unit]);
}

static uint8_t *stale_for(unsigned unit, uint64_t pa)
{
    uint64_t granule = (pa - MEMORY_BASE) / GRANULE_SIZE;
    return granule < GRANULES ? &units[unit].stale[granule] : NULL;
}

bool checker_allows(unsigned unit, enum kit_pas pas, uint64_t pa)
{
    if (unit >= KIT_CPUS && !(*word_at(DEVICE_GPC_BASE) & DEVICE_GPC_ENABLED))
        return true;
    struct kit_gpc_registers before = lend_registers(&units[unit]);
    bool allowed = gpc_walk_allows(pas, pa);
    kit_gpc = before;
    if (allowed)
        return true;
    catch_up(&units[unit]);
    return stale_for(unit, pa) && *stale_for(unit, pa) >> pas & 1;
}

void checker_invalidate(unsigned unit, uint64_t pa)
{
    catch_up(&units[unit]);
    if (stale_for(unit, pa))
        *stale_for(unit, pa) = 0;
}

void checker_invalidate_all(unsigned unit)
{
    catch_up(&units[unit]);
    memset(units[unit].stale, 0, sizeof units[unit].stale);
}
