/* What the port's files share. Each includes this first, so that its hooks are not weak. */
#ifndef PORT_GLUE_H
#define PORT_GLUE_H

#define PORT_DEFINES_HOOKS
#include "include/port_hooks.h"

#include "../../kit/port.h"

#include <smc-rmi.h>

/* VERSION answers 2.0 in every edition, so the edition is told by the commands that it has. */
#if defined SMC_RMI_DATA_CREATE_UNKNOWN
#define GLUE_RMI 1
#elif defined SMC_RMI_REALM_TERMINATE && defined SMC_RMI_VDEV_COMPLETE
#define GLUE_RMI 2
#define GLUE_EDITION "bet1"
#else
#error "This TF-RMM has neither RMI 1.0 nor edition bet1 of 2.0. Use 9a7f8ef4, or v0.8.0 or earlier."
#endif

/* From v0.7.0, hashing and attestation are apps: programs of their own. */
#if GLUE_RMI == 1 && __has_include(<app_header.h>)
#define GLUE_APPS_ARE_PROCESSES
#endif

/* The CPU whose registers and mappings the firmware uses. */
unsigned glue_cpu(void);

uint64_t *glue_system_register(enum kit_register which);
void *glue_physical(uint64_t pa, size_t size);
/* That granule in the Realm address space, where a fault is fatal. */
void *glue_own_granule(uint64_t pa);
/* From now on the granule's bytes are at `page`; or with NULL, where they were at first. */
void glue_move_granule(uint64_t pa, char *page);
bool glue_granule_of_lock(const volatile uint8_t *lock, uint64_t *pa);
void glue_switch_cpu(unsigned from, unsigned to);
void glue_require_free_slots(void);

/* Decides whether an interrupt will arrive during the Host's call that now begins. */
void glue_plan_interrupt(uint32_t function);

void glue_describe_devices(void);
bool glue_device_granule_of_lock(const volatile uint8_t *lock, uint64_t *pa);
/* The TDI id of the VDEV that the running CPU has mapped. */
uint32_t glue_mapped_function(void);

void glue_prepare_apps(void);
/* Where that app's file is. The caller may keep the path. */
char *glue_app_path(const char *file);

#endif
