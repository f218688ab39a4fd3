/* Stage-2 aborts: who hears of one, how much the Host learns, and what it may do in reply. */
#ifndef RMM_ABORT_H
#define RMM_ABORT_H

#include "rmm/rec.h"

enum destination abort_handle(struct rec *rec, struct trap trap, uint64_t *exit);

/* Applies the Host's reply to the abort behind the last exit, if there was one. */
void abort_complete(struct rec *rec, const uint64_t *entry);

#endif
