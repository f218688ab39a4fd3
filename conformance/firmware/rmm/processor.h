/* A Realm's virtual processor: its traps, its exceptions, and the registers that the RMM emulates. */
#ifndef RMM_PROCESSOR_H
#define RMM_PROCESSOR_H

#include "rmm/rec.h"

/* For a REC that is new, or that is turned on again. Its general registers are zero. */
void processor_reset(struct rec *rec, uint64_t pc);

void processor_enter(struct realm_context *context, const uint64_t *entry);
void processor_exit(const struct realm_context *context, uint64_t *exit);

/* Takes the Realm to its own handler, as the hardware would for an exception with this syndrome. */
void processor_take_exception(struct realm_context *context, uint64_t esr);

enum destination processor_handle_wait(struct rec *rec, uint64_t esr, uint64_t *exit);
enum destination processor_handle_hvc(struct rec *rec);
enum destination processor_handle_register(struct rec *rec, uint64_t esr, uint64_t *exit);
enum destination processor_handle_error(uint64_t esr, uint64_t *exit);

#endif
