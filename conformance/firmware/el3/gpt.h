/* The granule protection table. */
#ifndef EL3_GPT_H
#define EL3_GPT_H

#include "platform.h"

enum gpi { GPI_NONE = 0, GPI_SECURE = 8, GPI_NS, GPI_ROOT, GPI_REALM };

/* Makes delegable memory Non-secure, the table's gigabyte Root, and the rest inaccessible. */
void gpt_initialize(void);

/* These take a delegable granule, and need the GPT lock. */
enum gpi gpt_read(uint64_t pa);
void gpt_write(uint64_t pa, enum gpi gpi);

#endif
