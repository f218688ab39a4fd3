#include "rmm2/address_set.h"

#define RANGE_ADDRESS UINT64_C(0x000ffffffffff000)
enum { RANGE_BLOCK_SIZE = 0x3, RANGE_COUNT_SHIFT = 2, RANGE_COUNT_MASK = 0x3ff };

uint64_t range_descriptor(uint64_t pa, unsigned count, int level)
{
    return pa | count << RANGE_COUNT_SHIFT | (unsigned)(RTT_PAGE_LEVEL - level);
}

uint64_t range_size(uint64_t descriptor)
{
    int level = RTT_PAGE_LEVEL - (int)(descriptor & RANGE_BLOCK_SIZE);
    return (descriptor >> RANGE_COUNT_SHIFT & RANGE_COUNT_MASK) * rtt_entry_size(level);
}

uint64_t list_capacity(uint64_t list_pa)
{
    return PAGE_WORDS - list_pa % GRANULE_SIZE / sizeof(uint64_t);
}

bool list_is_usable(uint64_t list_pa)
{
    return list_pa % sizeof(uint64_t) == 0 && operation_input(list_pa - list_pa % GRANULE_SIZE);
}

bool list_read(uint64_t list_pa, uint64_t count, struct address_set *set)
{
    const uint64_t capacity = list_capacity(list_pa);
    const uint64_t *first = &current.input[PAGE_WORDS - capacity];
    *set = (struct address_set){.next = first, .end = first + (count < capacity ? count : capacity)};
    return list_is_usable(list_pa);
}

bool list_write(uint64_t list_pa, const uint64_t *descriptors, uint64_t count)
{
    return platform_write(PAS_NS, list_pa, descriptors, count * sizeof *descriptors);
}

bool address_set_take(struct address_set *set, uint64_t size, uint64_t *pa)
{
    for (; set->size < size; set->size += range_size(*set->next++)) {
        if (set->next == set->end)
            return false;
        if (set->size == 0)
            set->pa = *set->next & RANGE_ADDRESS;
        else if (set->pa + set->size != (*set->next & RANGE_ADDRESS))
            return false;
    }
    *pa = set->pa;
    set->pa += size;
    set->size -= size;
    return *pa % size == 0;
}
