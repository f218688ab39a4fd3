/* The stock panic() spins, which would cost each trace that meets it the watchdog's delay. */
#include "port_hooks.h"
#include_next <debug.h>

#undef panic
#define panic() port_panic(__func__)
