/* The granule protection check over real memory, for C that links the model. */
#ifndef SAIL_WALK_H
#define SAIL_WALK_H

#include "sail_model.h"

/* Gives the descriptor at a physical address, or false if reading it aborts. */
typedef bool sail_read(uint64_t pa, uint64_t *descriptor);

/* The query's descriptors are ignored, and read from where the model asks for them. */
static inline struct zGpcResult sail_walk(struct zHardware hardware, struct zGpcQuery query,
                                          enum zState state, enum zPas pas, sail_read *read)
{
    query.zlevel0_aborts = query.zlevel1_aborts = true;
    struct zGpcResult result = zgpc(hardware, query, state, pas);
    if (result.zreads == 1) {
        query.zlevel0_aborts = !read(result.zlevel0_address, &query.zlevel0);
        result = zgpc(hardware, query, state, pas);
    }
    if (result.zreads == 2) {
        query.zlevel1_aborts = !read(result.zlevel1_address, &query.zlevel1);
        result = zgpc(hardware, query, state, pas);
    }
    return result;
}

#endif
