/* What the worker process that runs a trace tells the supervisor. */
#ifndef KIT_SUPERVISOR_H
#define KIT_SUPERVISOR_H

enum outcome {
    OUTCOME_CRASH, /* also that of a worker that dies without a word */
    OUTCOME_HANG,
    OUTCOME_DEADLOCK, /* a hang that the worker has logged itself */
    OUTCOME_MALFORMED,
    OUTCOME_END_OF_TRACE,
    OUTCOME_INPUT_CLOSED,
};

/* Names the CPU that a crash or a hang would be blamed on. */
void worker_runs_cpu(unsigned cpu);

/* Says that no input is left to discard if the trace is dropped. */
void worker_has_read_trace(void);

/* Has a fork of the worker do `work`, and logs its crash or hang. */
enum outcome worker_delegate(void (*work)(void));

_Noreturn void worker_exit(enum outcome outcome);

#endif
