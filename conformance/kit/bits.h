/* Fields of the words that hardware reads. */
#ifndef KIT_BITS_H
#define KIT_BITS_H

#include <stdint.h>

static inline uint64_t field(uint64_t word, unsigned low, unsigned width)
{
    return word >> low & ((UINT64_C(1) << width) - 1);
}

/* Bits `low` to 55, where they stand. */
static inline uint64_t address_from_bit(uint64_t word, unsigned low)
{
    return field(word, low, 56 - low) << low;
}

#endif
