#include "rmm/granule.h"

#include <string.h>

static struct granule granules[MEMORY_GRANULES];

struct granule *granule_at(uint64_t pa)
{
    return is_delegable_granule(pa) ? &granules[granule_number(pa)] : NULL;
}

struct granule *granule_claim(uint64_t pa, enum granule_state state)
{
    struct granule *granule = granule_at(pa);
    if (!granule)
        return NULL;
    platform_lock(&granule->lock);
    if (granule->state == state)
        return granule;
    granule_unlock(granule);
    return NULL;
}

static bool has_alias(const struct claim *claims, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (claims[i].pa == claims[j].pa)
                return true;
    return false;
}

static struct claim *lowest_unlocked(struct claim *claims, size_t count)
{
    struct claim *lowest = NULL;
    for (size_t i = 0; i < count; i++)
        if (!claims[i].granule && (!lowest || claims[i].pa < lowest->pa))
            lowest = &claims[i];
    return lowest;
}

bool granule_claim_all(struct claim *claims, size_t count)
{
    if (has_alias(claims, count))
        return false;
    for (struct claim *next; (next = lowest_unlocked(claims, count));) {
        next->granule = granule_claim(next->pa, next->state);
        if (!next->granule) {
            granule_unlock_all(claims, count);
            return false;
        }
    }
    return true;
}

void granule_unlock_all(const struct claim *claims, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (claims[i].granule)
            granule_unlock(claims[i].granule);
}

struct granule *granule_lock(uint64_t pa, enum granule_state state)
{
    struct granule *granule = granule_claim(pa, state);
    if (!granule)
        platform_panic("a granule is not in the state that the RMM recorded");
    return granule;
}

void granule_unlock(struct granule *granule)
{
    platform_unlock(&granule->lock);
}

uint64_t granule_address(const struct granule *granule)
{
    return numbered_granule((uint64_t)(granule - granules));
}

void *granule_contents(const struct granule *granule)
{
    return platform_map(PAS_REALM, granule_address(granule));
}

void granule_wipe(const struct granule *granule)
{
    memset(granule_contents(granule), 0, GRANULE_SIZE);
}

bool read_host_buffer(uint64_t pa, void *copy, size_t size)
{
    return is_delegable_granule(pa) && platform_read(PAS_NS, pa, copy, size);
}
