/* Between the assembly of entry.S and the C. */
#ifndef IMAGE_ENTRY_H
#define IMAGE_ENTRY_H

/* Why a Realm has stopped, in the order of the vectors. */
#define STOP_SYNCHRONOUS 0
#define STOP_IRQ 1
#define STOP_FIQ 2
#define STOP_SERROR 3

/* The Non-secure address space is mapped this far above the Realm's. */
#define NS_WINDOW 0x100000000

#ifndef __ASSEMBLER__
#include "platform.h"

#define READ_REGISTER(name)                                                                        \
    __extension__({                                                                                \
        uint64_t value_;                                                                           \
        __asm__ volatile("mrs %0, " #name : "=r"(value_));                                         \
        value_;                                                                                    \
    })
#define WRITE_REGISTER(name, value) __asm__ volatile("msr " #name ", %0" ::"r"((uint64_t)(value)))
#define EXECUTE(instructions) __asm__ volatile(instructions ::: "memory")

/* Passes x0 to x7, and replaces them. */
void call_el3(uint64_t *x);
/* Returns a STOP_, with the Realm's registers in `x` again. */
unsigned enter_realm(uint64_t x[GENERAL_REGISTERS]);
/* False if an access faults. */
bool copy_guarded(void *to, const void *from, size_t size);

_Noreturn void serve_host(void);
_Noreturn void unexpected_exception(void);
#endif

#endif
