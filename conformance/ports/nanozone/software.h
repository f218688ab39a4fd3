/*
 * What runs on the machine and is not trusted: the program and the OS. Each function is an agent's
 * work on the running core, and gives false if that faults or is refused.
 */
#ifndef NANOZONE_SOFTWARE_H
#define NANOZONE_SOFTWARE_H

#include "hardware.h"

/* The word of a page that a domain keeps its secret in. On the heap, the shared stack's first. */
#define WORD_OFFSET UINT64_C(0x7f8)

/* program.c, at EL0 */

/* The page of code, scanned. */
const void *program_binary(void);
/* The domain whose code the core runs, or 0. */
uint64_t program_domain(void);
/* What zone_mmap answered, as the kernel saw it; 0 for no domain. */
uint64_t program_address_of(uint64_t domain);

bool program_allocate(uint64_t domain, uint64_t zone);
bool program_free(uint64_t domain);
bool program_enter(uint64_t domain);
bool program_leave(void);
bool program_store_secret(uint64_t secret);
bool program_reserve_slot(void);
bool program_back_up(uint64_t variable, uint64_t function);
/* The call site of the variable CALLBACK_VA. */
bool program_call(uint64_t domain);

#define CALLBACK_VA (HEAP_VA + 0x100)
#define LOG_VA (CODE_VA + 0x200)
#define SERVE_VA (CODE_VA + 0x240)
/* Stands for the hash of a handler's signature. */
#define HANDLER_TYPE UINT64_C(0x68616e646c6572)

/* The program has one of each instruction that the scan looks for, from here on. */
#define STRAYS_VA (CODE_VA + 0x100)
enum { STRAY_COUNT = 4 };

/* exploits.c, at EL0: what an attacker can do who has arbitrary loads and stores. */

/* Tries each virtual address at which that memory may be mapped. */
uint64_t *exploit_reach(enum zAccess access, uint64_t pa);
bool exploit_forge_record(uint64_t domain);
bool exploit_call(uint64_t pointer, uint64_t domain);
bool exploit_return(uint64_t domain);
bool exploit_instruction(uint64_t instruction, uint64_t domain);

/* kernel.c, at EL1 */

/* Puts the binary and the kernel's own page table in memory. */
void kernel_boot(void);
bool kernel_tamper(uint64_t what);

#endif
