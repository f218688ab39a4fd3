/* The simulated system on a chip. Every cache keeps all that it may, until it is invalidated. */
#ifndef PORTAL_HARDWARE_H
#define PORTAL_HARDWARE_H

#include "kit.h"
#include "portal/soc.h"

/* port.c: the bytes at a physical address, unchecked; NULL unless all of them exist. */
void *physical(uint64_t pa, size_t size);

static inline uint64_t *word_at(uint64_t pa)
{
    return physical(pa, sizeof(uint64_t));
}

/* checkers.c: the granule protection checks. A unit is a core, or one of these. */

enum { UNIT_SMMU = KIT_CPUS + CHECKER_SMMU, UNIT_OTHER_DEVICE, UNITS };

void checker_load(unsigned unit, struct kit_gpc_registers registers);
bool checker_allows(unsigned unit, enum kit_pas pas, uint64_t pa);
void checker_invalidate(unsigned unit, uint64_t pa);
void checker_invalidate_all(unsigned unit);
/* Notes what the units may have cached, wherever a table has changed since the last time. */
void checkers_catch_up(void);

/* smmu.c */

/* False if the SMMU has no translation, or its GPT check refuses. */
bool smmu_passes(unsigned stream, uint64_t address, uint64_t *pa);
/* A store by firmware, which may change a table or be a command. */
void smmu_store(uint64_t *word, uint64_t value);

/* devices.c. These two are false if the device has nothing to do, or if it stalls. */

bool device_issue(unsigned device);
bool device_land(unsigned device);
void devices_land_on(uint64_t granule);
void device_reset(unsigned device);

/* platform.c: the cores. */

/* The core that firmware is running on, or that makes the access being checked. */
unsigned running_core(void);
/* Runs firmware on a core that does not have the kit's turn. */
void on_core(unsigned core, void (*firmware)(void));

/* Whether the Host or the Secure world is running on the core. */
bool core_is_outside_realms(unsigned core);
/* These are false unless the core is running a Realm, and unless it was taken from one. */
bool core_interrupt(unsigned core);
bool core_resume(unsigned core);

/* Runs a step of the System Realm's code. False if no core is running the System Realm. */
bool in_system_realm(bool (*step)(const uint64_t *x), const uint64_t *x);

#endif
