/* Linked into each app of RMI 2.0, in place of the stock main loop that serves a pipe. */
#include "call.h"

#include <debug.h>
#include <el0_app_helpers.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct port_app_call *current;

void *get_heap_start(void)
{
    return current->heap;
}

size_t get_heap_size(void)
{
    return get_heap_page_count() * GRANULE_SIZE;
}

void *get_shared_mem_start(void)
{
    return current->shared_page;
}

size_t get_shared_mem_size(void)
{
    return GRANULE_SIZE;
}

unsigned long el0_app_service_call(unsigned long service, unsigned long a, unsigned long b,
                                   unsigned long c, unsigned long d)
{
    const struct port_app_call *own = current;
    const unsigned long result = own->serve(own->instance, service, (unsigned long[]){a, b, c, d});
    current = own; /* In a race, another CPU may have entered the app meanwhile. */
    return result;
}

void rmm_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void port_panic(const char *function)
{
    fprintf(stderr, "target: panic in an app: %s\n", function);
    abort();
}

static unsigned long run(const struct port_app_call *call)
{
    const unsigned long *x = call->arguments;
    current = call;
    return el0_app_entry_func(call->function, x[0], x[1], x[2], x[3]);
}

const struct port_app port_app = {.heap_size = get_heap_size, .run = run};
