/* The lines that a driver sends. */
#ifndef KIT_STIMULUS_H
#define KIT_STIMULUS_H

#include "kit.h"

enum stimulus_kind {
    STIMULUS_WRITE,
    STIMULUS_READ,
    STIMULUS_PROBE,
    STIMULUS_CALL,
    STIMULUS_EL3_CALL,
    STIMULUS_REALM_CALL,
    STIMULUS_REALM_ABORT,
    STIMULUS_REALM_READ,
    STIMULUS_REALM_WRITE,
    STIMULUS_REALM_INSTRUCTION,
    STIMULUS_IRQ,
    STIMULUS_FIQ,
    STIMULUS_SERROR,
    STIMULUS_AGENT,
    STIMULUS_RACE,
    STIMULUS_JOIN,
    STIMULUS_KINDS,
};

enum { SCHEDULE_LENGTH_LIMIT = 4000 };

/* The CPU that a stimulus needs. A paused one is amid a step of a race, and takes none. */
enum cpu_mode { MODE_NO_CPU, MODE_IDLE, MODE_IN_REALM, MODE_PAUSED };

struct stimulus {
    enum stimulus_kind kind;
    enum cpu_mode mode;
    unsigned cpu;
    enum kit_pas pas; /* `pas` or `world` */
    uint64_t address; /* `pa` or `ipa` */
    uint64_t value;
    uint64_t esr;
    uint64_t x[KIT_REGISTERS];
    size_t x_count;
    const struct port_agent *agent;
    const char *schedule; /* valid until the next `race` is read; NULL to explore them all */
};

enum input { INPUT_STIMULUS, INPUT_MALFORMED, INPUT_END_OF_TRACE, INPUT_CLOSED };

/* Reads the next line that is not blank. For a malformed one, `problem` says what is wrong. */
enum input stimulus_read(struct stimulus *stimulus, const char **problem);

/* Begins the log line that repeats a stimulus. The caller adds what it observed, and ends it. */
void stimulus_echo(const struct stimulus *stimulus);

#endif
