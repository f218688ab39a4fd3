/* A granule's state and count are also read without its lock, so the kit is told of each read. */
#ifndef PORT_MEMORY_H
#define PORT_MEMORY_H

#include "port_hooks.h"
#include_next <memory.h>

#undef SCA_READ16
#undef SCA_READ16_ACQUIRE
#define SCA_READ16(word) (port_share(word, 2, false), *(word))
#define SCA_READ16_ACQUIRE SCA_READ16

#endif
