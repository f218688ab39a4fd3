/* What PORTAL's monitor does besides el3/monitor.h. Each acts on the running core. */
#ifndef PORTAL_MONITOR_H
#define PORTAL_MONITOR_H

#include "el3/monitor.h"

/* For every core, after monitor_boot. */
void monitor_boot_core(void);

/* An SMC from the Host, which the monitor passes on to the RMM. */
void monitor_forward_call(uint64_t x[GENERAL_REGISTERS]);

/* An interrupt takes the core from a Realm to the Secure world, and that gives it back. */
void monitor_enter_secure_world(void);
void monitor_resume_realm(void);

#endif
