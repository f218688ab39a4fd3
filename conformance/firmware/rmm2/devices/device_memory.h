/*
 * The granules of device memory. They are kept apart from the others, so that no command can take
 * one for data, a table or an object. The RMM never accesses them: a function wipes its own.
 */
#ifndef DEVICES_DEVICE_MEMORY_H
#define DEVICES_DEVICE_MEMORY_H

#include "rmm/granule.h"
#include "rmm2/devices/ranges.h"

/* NULL unless `pa` is that of a device granule. It is UNDELEGATED, DELEGATED or DEV. */
enum granule_state *device_granule_state(uint64_t pa);

/* Whether the granule belongs to a device that is READY. */
bool device_granule_is_populated(uint64_t pa);

/* These take a granule that is in the other state. */
uint64_t device_granule_delegate(uint64_t pa);
uint64_t device_granule_undelegate(uint64_t pa);

/* RMI_ERROR_GRANULE with the first that is mapped, or RMI_BLOCKED if one is about to be. */
uint64_t device_memory_check_unmapped(const struct ranges *ranges, uint64_t *mapped_pa);

#endif
