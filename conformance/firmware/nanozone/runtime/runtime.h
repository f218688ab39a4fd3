/* What the toolchain adds to a program. It runs at EL0, and gives false for a fault or an abort. */
#ifndef NANOZONE_RUNTIME_H
#define NANOZONE_RUNTIME_H

#include "nanozone/machine.h"

/* Within the trampoline: where its first call returns to, and `trampoline_open` begins. */
#define GATE_VA (CODE_VA + 0x280)

/* The running thread's number, from its guarded control stack, which EL0 cannot move. */
uint64_t current_thread(void);

/* Opens a domain, and no more. Only `trampoline_enter` should lead here. */
bool trampoline_open(uint64_t domain);
/* A call gate's two halves. */
bool trampoline_enter(uint64_t domain);
bool trampoline_leave(void);

/* Figure 9. `backup_ptr` is in two, so that another thread can act between its steps 2 and 3. */
bool reserve_slot(uint64_t *slot);
bool back_up_pointer(uint64_t slot, uint64_t variable, uint64_t function, uint64_t type);
/* Gives the function that the pointer in a variable may be called as. */
bool check_call(uint64_t variable, uint64_t type, uint64_t *function);

/* Rewrites each instruction that only this runtime may have. */
void scan_binary(uint32_t *instructions, size_t count);

#endif
