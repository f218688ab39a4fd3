/* Hands each stimulus of a trace to the CPU that it names. */
#ifndef KIT_CPU_H
#define KIT_CPU_H

#include "stimulus.h"

/* Runs one trace, with the calling thread as CPU 0, and ends the process. */
_Noreturn void cpu_run_trace(void);

/* Lets the trace go on until it has a stimulus for the calling CPU, which waits in `mode`. */
struct stimulus cpu_await_stimulus(enum cpu_mode mode);

#endif
