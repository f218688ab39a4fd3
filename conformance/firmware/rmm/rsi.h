/* The Realm's commands. */
#ifndef RMM_RSI_H
#define RMM_RSI_H

#include "rmm/rec.h"

enum destination rsi_handle_call(struct rec *rec, uint64_t *exit);

/* Gives the Realm the results of the call behind the last exit, if there was one. */
void rsi_complete_call(struct rec *rec, const uint64_t *entry);

#endif
