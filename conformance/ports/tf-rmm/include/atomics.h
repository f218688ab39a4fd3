/*
 * The stock test-and-set keeps only 16 bits of the old word, so that a VMID of 16 or more could be
 * taken twice. The maps of VMIDs and MECIDs, a granule's descriptor and a Realm's state also change
 * without a lock, so the kit is told of each change.
 */
#ifndef PORT_ATOMICS_H
#define PORT_ATOMICS_H

#include "port_hooks.h"
#include_next <atomics.h>

static inline bool port_change_bit(uint64_t *word, unsigned int bit, bool value)
{
    const uint64_t mask = UINT64_C(1) << bit;
    port_share(word, sizeof *word, true);
    bool was_set = (*word & mask) != 0;
    *word = value ? *word | mask : *word & ~mask;
    return was_set;
}

#define atomic_bit_set_acquire_release_64(word, bit) port_change_bit(word, bit, true)
#define atomic_bit_clear_release_64(word, bit) ((void)port_change_bit(word, bit, false))

#define PORT_CHANGE_16(function, word, value) (port_share(word, 2, true), function(word, value))
#define atomic_add_16(word, value) PORT_CHANGE_16(atomic_add_16, word, value)
#define atomic_eor_16(word, value) PORT_CHANGE_16(atomic_eor_16, word, value)
#define atomic_load_add_16(word, value) PORT_CHANGE_16(atomic_load_add_16, word, value)
#define atomic_load_add_release_16(word, value)                                                    \
    PORT_CHANGE_16(atomic_load_add_release_16, word, value)

#define PORT_CHANGE_8(function, byte, value) (port_share(byte, 1, true), function(byte, value))
#define atomic_eor_8(byte, value) PORT_CHANGE_8(atomic_eor_8, byte, value)
#define atomic_load_add_8(byte, value) PORT_CHANGE_8(atomic_load_add_8, byte, value)
#define atomic_load_add_release_8(byte, value) PORT_CHANGE_8(atomic_load_add_release_8, byte, value)

#define PORT_CHANGE_RD(function, word, ...)                                                        \
    (port_share_if_in_rd(word, true), function(word, __VA_ARGS__))
#define atomic_cas_acquire_release_64(...) PORT_CHANGE_RD(atomic_cas_acquire_release_64, __VA_ARGS__)
#define atomic_load_add_release_64(...) PORT_CHANGE_RD(atomic_load_add_release_64, __VA_ARGS__)

#endif
