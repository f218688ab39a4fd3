/* What the Monitor knows of the process, and the parts of it that the others use. */
#ifndef NANOZONE_STATE_H
#define NANOZONE_STATE_H

#include "nanozone/monitor/nanozone_monitor.h"

struct zone {
    enum { ZONE_ABSENT, ZONE_CLAIMED, ZONE_DELEGATED } state;
    unsigned claiming_core;
    struct zone_request memory;
};

/* A number is never used again, so that an old one opens nobody else's memory. */
struct domain {
    enum { DOMAIN_UNUSED, DOMAIN_LIVE, DOMAIN_FREED } state;
    unsigned zone, slot;
};

extern struct process {
    enum { PROCESS_LOADING, PROCESS_ALIVE, PROCESS_ENDED } stage;
    struct zone zones[ZONE_LIMIT];
    struct domain domains[DOMAIN_LIMIT];
    /* The thread on each core, or 0. */
    unsigned running[CORE_LIMIT];
} process;

/* NULL unless it is live. */
struct domain *domain_numbered(uint64_t number);

/* A zone's slots pair each PIE index that Linux leaves free with each POE index but 0 (4.1). */
static inline unsigned base_index_of(unsigned slot)
{
    return (const unsigned[]){6, 3, 1, 2}[slot / 7];
}

static inline unsigned overlay_index_of(unsigned slot)
{
    return slot % 7 + 1;
}

static inline bool ranges_meet(uint64_t base, uint64_t size, uint64_t other, uint64_t other_size)
{
    return base < other + other_size && other < base + size;
}

/* PIRE0_EL1 with every zone's index closed. */
#define FIXED_BASES UINT64_C(0x5010908070320000)

/* The page table. These need the process's view. */
uint64_t *descriptor_of(uint64_t va);
bool is_mapped(uint64_t pa, uint64_t size);

/* Whether the virtual range meets a mapping, or the addresses that a zone has for its domains. */
bool addresses_are_taken(uint64_t va, uint64_t size);

/* The address of the PIM that this thread uses. */
uint64_t pim_of(unsigned thread);

#endif
