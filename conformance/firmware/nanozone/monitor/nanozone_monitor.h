/*
 * The ways into NanoZone's Monitor, besides el3/monitor.h. The paper gives no call numbers, so each
 * is a function, which gives false for a refusal. Section numbers here are the paper's.
 */
#ifndef NANOZONE_MONITOR_H
#define NANOZONE_MONITOR_H

#include "el3/monitor.h"
#include "nanozone/machine.h"

/* `monitor_boot` comes first, on one core. */
void monitor_boot_core(void);
/* The page of code that the process's author built. */
void monitor_provision(const void *binary);

/* From the kernel. Loading, and delegating a zone, are in steps so that others can act between. */

enum load_step { LOAD_REVOKE, LOAD_INVALIDATE, LOAD_VERIFY };
bool monitor_load(enum load_step step);

struct zone_request {
    uint64_t base, size;
    /* Where its domains' pages go, and a bit for each of the 28 that the driver offers. */
    uint64_t address, slots;
};
/* After success, the core stays in the Monitor with the GPT lock until it takes the second step. */
bool monitor_check_zone(uint64_t zone, struct zone_request request);
void monitor_delegate_zone(void);

bool monitor_map(uint64_t va, uint64_t pa, bool executable);
/* Gives a mapping the indexes of ordinary data. */
bool monitor_make_ordinary(uint64_t va);
/* After success, the core returns to EL0 at ELR_EL1. */
bool monitor_resume(uint64_t thread);
bool monitor_end_process(void);

/* Runs another protected process's code under that process's GPT. */
bool monitor_run_peer(bool (*code)(uint64_t), uint64_t argument);

/* From the process. */

bool monitor_zone_mmap(uint64_t domain, uint64_t zone, uint64_t *address);
bool monitor_zone_munmap(uint64_t domain);
/* The SMC in the exception vectors. The kernel runs next. */
void monitor_intercept(void);
/* A trapped read of RNDR, with the domain in X0. */
bool monitor_switch(void);

#endif
