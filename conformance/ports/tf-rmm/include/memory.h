/* A granule's or a Realm's state and count can change under a reader, so the kit is told of each read. */
#ifndef PORT_MEMORY_H
#define PORT_MEMORY_H

#include "port_hooks.h"
#include_next <memory.h>

#undef SCA_READ16
#undef SCA_READ16_ACQUIRE
#define SCA_READ16(word) (port_share(word, 2, false), *(word))
#define SCA_READ16_ACQUIRE SCA_READ16

#undef SCA_READ8
#undef SCA_READ8_ACQUIRE
#define SCA_READ8(byte) (port_share(byte, 1, false), *(byte))
#define SCA_READ8_ACQUIRE SCA_READ8

static inline uint64_t port_read_64(const uint64_t *word)
{
    port_share_if_in_rd(word, false);
    return *word;
}

#undef SCA_READ64
#undef SCA_READ64_ACQUIRE
#define SCA_READ64(word) ((__typeof__(*(word)))port_read_64((const uint64_t *)(word)))
#define SCA_READ64_ACQUIRE SCA_READ64

#endif
