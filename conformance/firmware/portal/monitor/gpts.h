/* The N-GPT and the P-GPT (4.3). The cores have one pair, and the devices a copy of it (5.1). */
#ifndef PORTAL_GPTS_H
#define PORTAL_GPTS_H

#include "el3/gpt.h"
#include "portal/soc.h"

#define NORMAL_GPT GPTS_BASE
#define PORTAL_GPT (GPTS_BASE + GPT_SIZE)
#define DEVICE_COPY (2 * GPT_SIZE) /* from a table to its copy */

/* A granule as the two tables have it. */
struct gpis {
    enum gpi normal, portal;
};

static inline struct gpis in_both(enum gpi gpi)
{
    return (struct gpis){gpi, gpi};
}

/* Builds the tables, and turns on the devices' checks. */
void gpts_initialize(void);

/* These need the GPT lock. When the second returns, nothing has the old GPIs cached. */
struct gpis gpts_read(uint64_t pa);
void gpts_write(uint64_t pa, struct gpis gpis);

#endif
