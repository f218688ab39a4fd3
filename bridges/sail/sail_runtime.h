/*
 * All that Sail's C output needs for a model without integers, strings or registers. In place of
 * Sail's own runtime it needs no GMP and keeps no state, so any thread may call the model.
 */
#ifndef SAIL_RUNTIME_H
#define SAIL_RUNTIME_H

#include <stdio.h>
#include <stdlib.h>

#include "sail_types.h"

#define CREATE(type) create_##type
#define RECREATE(type) recreate_##type
#define KILL(type) kill_##type
#define COPY(type) copy_##type
#define EQUAL(type) eq_##type
#define UNDEFINED(type) undefined_##type

#define UNIT 0
#define eq_unit(left, right) true
#define eq_bool(left, right) ((left) == (right))
#define eq_fbits(left, right) ((left) == (right))
#define not(truth) (!(truth))

/* Only `model_init` and `model_fini` use these, for exceptions, of which the model throws none. */
#define setup_rts()
#define cleanup_rts()
#define sail_new(type) malloc(sizeof(type))
#define sail_free free
#define create_sail_string(string) (*(string) = NULL)
#define kill_sail_string(string)

static inline uint64_t shift_bits_left(uint64_t value, uint64_t count)
{
    return count < 64 ? value << count : 0;
}

static inline uint64_t shift_bits_right(uint64_t value, uint64_t count)
{
    return count < 64 ? value >> count : 0;
}

#define safe_rshift shift_bits_right

/* Gives the model's constants their values before `main`. */
void model_init(void) __attribute__((constructor));

#endif
