/* Runs a race through its schedules, and prints each outcome that differs from those before. */
#ifndef KIT_EXPLORE_H
#define KIT_EXPLORE_H

#include "stimulus.h"

/* `afterwards` plays the rest of the trace, once for each schedule. */
void explore(const struct stimulus *racers, size_t count, void (*afterwards)(void));

#endif
