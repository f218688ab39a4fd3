#include "tdisp.h"

#include <stdlib.h>

#include "port.h"

enum { FUNCTION_LIMIT = 16 };

/* Only stimuli reach these, and in a race no step commutes with one of those. */
static struct tdisp_function {
    enum { UNLOCKED, LOCKED, RUN, ERROR } state;
    uint64_t *memory; /* NULL while nothing has used it */
} functions[FUNCTION_LIMIT];

static size_t function_count(void)
{
    const size_t count = port_devices() ? port_devices()->function_count : 0;
    if (count > FUNCTION_LIMIT)
        kit_panic("the port's device has more than 16 functions");
    return count;
}

struct tdisp_function *tdisp_function(uint64_t id)
{
    for (size_t i = 0; i < function_count(); i++)
        if (port_devices()->functions[i].id == id)
            return &functions[i];
    return NULL;
}

bool tdisp_is_running(const struct tdisp_function *function)
{
    return function->state == RUN;
}

static bool is_bound(const struct tdisp_function *function)
{
    return function->state == LOCKED || function->state == RUN;
}

void tdisp_reset(struct tdisp_function *function)
{
    if (is_bound(function))
        function->state = ERROR;
}

static void stop(struct tdisp_function *function)
{
    if (function->state == UNLOCKED)
        return;
    free(function->memory);
    *function = (struct tdisp_function){.state = UNLOCKED};
}

bool tdisp_accepts(uint64_t request)
{
    struct tdisp_function *function = tdisp_function(request >> KIT_MESSAGE_FUNCTION_SHIFT);
    if (!function || request == KIT_MESSAGE_PDEV)
        return request == KIT_MESSAGE_PDEV;

    switch (request % (1 << KIT_MESSAGE_FUNCTION_SHIFT)) {
    case KIT_MESSAGE_LOCK:
        if (function->state != UNLOCKED)
            return false;
        function->state = LOCKED;
        return true;
    case KIT_MESSAGE_START:
        if (function->state != LOCKED)
            return false;
        function->state = RUN;
        return true;
    case KIT_MESSAGE_STOP:
        stop(function);
        return true;
    case KIT_MESSAGE_REPORT:
        return is_bound(function);
    case KIT_MESSAGE_MEASUREMENTS:
        return true;
    default:
        return false;
    }
}

static bool admits(const struct tdisp_function *function, enum kit_pas pas)
{
    return (pas == KIT_PAS_REALM && function->state == RUN) ||
           (pas == KIT_PAS_NS && function->state == UNLOCKED);
}

uint64_t *tdisp_word(enum kit_pas pas, uint64_t pa)
{
    static uint64_t rejected;
    for (size_t i = 0; i < function_count(); i++) {
        const struct port_function *range = &port_devices()->functions[i];
        struct tdisp_function *function = &functions[i];
        if (!port_range_holds(range->base, range->size, pa, sizeof rejected))
            continue;
        if (!admits(function, pas)) {
            rejected = UINT64_MAX;
            return &rejected;
        }
        if (!function->memory && !(function->memory = calloc(1, range->size)))
            kit_panic("the kit has no memory for a device's");
        return &function->memory[(pa - range->base) / sizeof rejected];
    }
    return NULL;
}
