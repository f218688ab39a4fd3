/* The library takes no lock but the GPT's. */
#ifndef STUB_LIB_SPINLOCK_H
#define STUB_LIB_SPINLOCK_H

#include "kit.h"

typedef struct {
    volatile uint8_t lock;
} bitlock_t, spinlock_t;

#define bit_lock(bits, mask) kit_gpt_lock(&(bits)->lock, mask)
#define bit_unlock(bits, mask) kit_gpt_unlock(&(bits)->lock, mask)
#define spin_lock(whole) bit_lock(whole, 1)
#define spin_unlock(whole) bit_unlock(whole, 1)

#endif
