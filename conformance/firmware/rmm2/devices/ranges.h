/* The ranges of device memory that a stream or a VDEV has. */
#ifndef DEVICES_RANGES_H
#define DEVICES_RANGES_H

#include "rmm2/devices/interface.h"
#include "rmm2/devices/machine.h"

struct range {
    uint64_t base, top;
};

struct ranges {
    unsigned count;
    struct range each[MAX_STREAM_RANGES];
};

/* False unless there are at most `limit`, all disjoint and each of whole device granules. */
bool ranges_parse(const uint64_t *words, uint64_t count, unsigned limit, struct ranges *ranges);

bool ranges_are_sorted(const struct ranges *ranges);
bool ranges_overlap(const struct ranges *some, const struct ranges *others);

/* Whether they hold all of `part`, alone or together. */
bool ranges_cover(const struct ranges *ranges, struct range part);

static inline bool range_overlaps(struct range one, struct range other)
{
    return one.base < one.top && other.base < other.top && one.base < other.top &&
           other.base < one.top;
}

#endif
