/* The mock device: each function's TDISP state and its own memory. */
#ifndef KIT_TDISP_H
#define KIT_TDISP_H

#include "kit.h"

struct tdisp_function;

/* NULL if the device has no such function. */
struct tdisp_function *tdisp_function(uint64_t id);
bool tdisp_is_running(const struct tdisp_function *function);
void tdisp_reset(struct tdisp_function *function);

/* Whether the device accepts the request, and so has carried it out. */
bool tdisp_accepts(uint64_t request);

/*
 * The 8 aligned bytes at `pa`, to be used at once; NULL outside every function's range. For an
 * access that the function rejects, they are all ones and belong to nothing.
 */
uint64_t *tdisp_word(enum kit_pas pas, uint64_t pa);

#endif
