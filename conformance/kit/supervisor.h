/* What the worker process that runs a trace tells the supervisor. */
#ifndef KIT_SUPERVISOR_H
#define KIT_SUPERVISOR_H

enum outcome {
    OUTCOME_CRASH, /* also that of a worker that dies without a word */
    OUTCOME_HANG,
    OUTCOME_MALFORMED,
    OUTCOME_END_OF_TRACE,
    OUTCOME_INPUT_CLOSED,
};

/* Names the CPU that a crash or a hang would be blamed on. */
void worker_runs_cpu(unsigned cpu);

_Noreturn void worker_exit(enum outcome outcome);

#endif
