/* The CPUs. Each is a coroutine that runs firmware until it needs a stimulus, or is paused. */
#ifndef KIT_CPU_H
#define KIT_CPU_H

#include "stimulus.h"

/* For whoever drives the trace. */

enum cpu_mode cpu_mode_of(unsigned cpu);
/* Whether the stimulus needs no CPU, or finds its CPU waiting in the right mode. */
bool cpu_can_take(const struct stimulus *stimulus);
/* Plays a stimulus that can be taken, until it is answered or its CPU is paused. */
void cpu_play(const struct stimulus *stimulus);
void cpu_resume(unsigned cpu);

/* For the running CPU. */

/* Returns when the trace has a stimulus for it. Until then it waits in `mode`. */
struct stimulus cpu_await_stimulus(enum cpu_mode mode);
/* Returns when it is resumed. */
void cpu_pause(void);

#endif
