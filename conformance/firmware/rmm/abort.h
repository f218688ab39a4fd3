/* Stage-2 aborts: who hears of one, how much the Host learns, and what it may do in reply. */
#ifndef RMM_ABORT_H
#define RMM_ABORT_H

#include "rmm/rec.h"

enum destination abort_handle(struct rec *rec, struct trap trap, uint64_t *exit);

/*
 * The RMM found no page behind a protected address that the Realm passed to it. The Host sees the
 * abort that the Realm's own access would have caused, and the call is left to be made again.
 */
enum destination abort_report_absent_page(uint64_t ipa, int level, uint64_t *exit);

/* Applies the Host's reply to the abort behind the last exit, if there was one. */
void abort_complete(struct rec *rec, const uint64_t *entry);

#endif
