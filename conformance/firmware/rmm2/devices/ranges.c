#include "rmm2/devices/ranges.h"

static bool ranges_meet(const struct ranges *ranges, struct range range)
{
    for (unsigned i = 0; i < ranges->count; i++)
        if (range_overlaps(ranges->each[i], range))
            return true;
    return false;
}

bool ranges_parse(const uint64_t *words, uint64_t count, unsigned limit, struct ranges *ranges)
{
    *ranges = (struct ranges){0};
    if (count > limit)
        return false;
    for (unsigned i = 0; i < count; i++) {
        const struct range range = {words[2 * i], words[2 * i + 1]};
        if (range.top <= range.base || !is_device_granule(range.base) ||
            !is_device_granule(range.top - GRANULE_SIZE) || ranges_meet(ranges, range))
            return false;
        ranges->each[ranges->count++] = range;
    }
    return true;
}

bool ranges_are_sorted(const struct ranges *ranges)
{
    for (unsigned i = 1; i < ranges->count; i++)
        if (ranges->each[i].base < ranges->each[i - 1].top)
            return false;
    return true;
}

bool ranges_overlap(const struct ranges *some, const struct ranges *others)
{
    for (unsigned i = 0; i < others->count; i++)
        if (ranges_meet(some, others->each[i]))
            return true;
    return false;
}

bool ranges_cover(const struct ranges *ranges, struct range part)
{
    for (uint64_t pa = part.base; pa < part.top; pa += GRANULE_SIZE)
        if (!ranges_meet(ranges, (struct range){pa, pa + GRANULE_SIZE}))
            return false;
    return true;
}
