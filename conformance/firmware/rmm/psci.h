/* The Realm's power-control calls. A virtual CPU is a REC, and it is on while it is runnable. */
#ifndef RMM_PSCI_H
#define RMM_PSCI_H

#include "rmm/rec.h"

/* Any function that is not PSCI's is answered as unknown. */
enum destination psci_handle_call(struct rec *rec, uint64_t *exit);

#endif
