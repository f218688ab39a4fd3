/* The stock locks only set a bit, and so exclude nobody. */
#ifndef PORT_GRANULE_LOCK_H
#define PORT_GRANULE_LOCK_H

#include "port_hooks.h"
#include_next <granule_lock.h>

#define granule_bitlock_acquire(granule) port_lock_bit(&(granule)->descriptor, GRN_LOCK_BIT)
#define granule_bitlock_release(granule) port_unlock_bit(&(granule)->descriptor, GRN_LOCK_BIT)
#define dev_granule_bitlock_acquire(granule)                                                       \
    port_lock_byte(&(granule)->descriptor, DEV_GRN_LOCK_BIT)
#define dev_granule_bitlock_release(granule)                                                       \
    port_unlock_byte(&(granule)->descriptor, DEV_GRN_LOCK_BIT)

#endif
