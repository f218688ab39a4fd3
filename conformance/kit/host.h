/* Plays the stimuli that come from outside a Realm. */
#ifndef KIT_HOST_H
#define KIT_HOST_H

#include "stimulus.h"

/* `write`, `read` or `probe`. */
void host_access_memory(const struct stimulus *stimulus);

/* `call` or `el3_call`, on the calling CPU. The stimulus's registers are used up. */
void host_issue_call(struct stimulus *stimulus);

#endif
