/* Who holds which of the firmware's locks, and who waits for one. */
#ifndef KIT_LOCKS_H
#define KIT_LOCKS_H

#include "kit.h"

/* Whether the lock that a paused CPU is about to take is held. */
bool locks_block(unsigned cpu);

/* Whether the running CPU holds a lock within these bytes. */
bool locks_guard(const volatile void *start, size_t size);

/* Ends the trace with `crash` if the running CPU still holds a lock. */
void locks_require_none(const char *reason);

/* Ends the trace with `hang`, which says what each CPU waits for. */
_Noreturn void locks_report_deadlock(void);

#endif
