/* Granule protection tables. One is named by its address: level 1 comes first, then level 0. */
#ifndef EL3_GPT_H
#define EL3_GPT_H

#include "platform.h"

enum gpi { GPI_NONE = 0, GPI_SECURE = 8, GPI_NS, GPI_ROOT, GPI_REALM, GPI_ANY = 15 };

/* Makes delegable memory Non-secure, Root memory's gigabyte Root, and the rest inaccessible. */
void gpt_build(uint64_t table);

/* Adds Non-secure device memory to the plain table. It must lie in Root memory's gigabyte. */
void gpt_add_device_memory(uint64_t base, uint64_t size);
bool gpt_has_device_granule(uint64_t pa);

uint64_t gpt_base_register(uint64_t table);
/* The running CPU checks its accesses against this table from now on. */
void gpt_load(uint64_t table);

/* These take a granule in a gigabyte of delegable memory, and need the GPT lock. */
enum gpi gpt_read_in(uint64_t table, uint64_t pa);
void gpt_write_in(uint64_t table, uint64_t pa, enum gpi gpi);

/* Plain CCA has one table, at the start of Root memory. */

static inline void gpt_initialize(void)
{
    gpt_build(ROOT_MEMORY_BASE);
    gpt_load(ROOT_MEMORY_BASE);
}

static inline enum gpi gpt_read(uint64_t pa)
{
    return gpt_read_in(ROOT_MEMORY_BASE, pa);
}

static inline void gpt_write(uint64_t pa, enum gpi gpi)
{
    gpt_write_in(ROOT_MEMORY_BASE, pa, gpi);
}

#endif
