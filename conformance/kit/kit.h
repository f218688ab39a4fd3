/* What the kit gives a port: the simulated hardware that its firmware runs on. */
#ifndef KIT_KIT_H
#define KIT_KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KIT_CPUS = 8, KIT_REGISTERS = 31 };

/* Physical address spaces, numbered as the architecture's {NSE, NS} bits. */
enum kit_pas { KIT_PAS_SECURE, KIT_PAS_NS, KIT_PAS_ROOT, KIT_PAS_REALM };

/* CPUs and locks. Each CPU is a thread, and one of them runs at a time. */

unsigned kit_cpu(void);

/* A lock is the bits `mask` of a byte. Waiting for one ends the trace with `hang`. */
void kit_lock(volatile uint8_t *lock, uint8_t mask);
void kit_unlock(volatile uint8_t *lock, uint8_t mask);

/* Ends the trace with `crash`; the reason goes to standard error. */
_Noreturn void kit_panic(const char *reason);

/* Granule protection. The registers are shared by all CPUs. */

struct kit_gpc_registers {
    uint64_t gpccr;
    uint64_t gptbr;
};
extern struct kit_gpc_registers kit_gpc;

/* The bytes at `pa`, within one granule; NULL if the GPT refuses `pas` or nothing is there. */
void *kit_access(enum kit_pas pas, uint64_t pa, size_t size);

/* The monitor's steps. Inside an `el3_call` each is logged, after any GPT change before it. */

void kit_gpt_lock(volatile uint8_t *lock, uint8_t mask);
void kit_gpt_unlock(volatile uint8_t *lock, uint8_t mask);
void kit_barrier(void);
/* Broadcast invalidations only: a port passes a local one to kit_barrier. */
void kit_gpt_invalidate(uint64_t pa, uint64_t size);
void kit_gpt_invalidate_all(void);
/* Cleans and invalidates to the point of physical aliasing. */
void kit_flush(enum kit_pas pas, uint64_t pa, uint64_t size);

/* Realms. */

/* Why a Realm stopped: an interrupt, or a synchronous exception with these EL2 registers. */
struct kit_trap {
    bool irq;
    uint64_t esr;
    uint64_t far;
    uint64_t hpfar;
};

/* Logs `realm`, then plays the Realm's stimuli on `x` until one of them traps. */
struct kit_trap kit_run_realm(uint64_t x[KIT_REGISTERS], uint64_t vttbr, uint64_t vtcr);

/* Drops, on all CPUs, each stage-2 TLB entry of `vmid` that overlaps the range. */
void kit_stage2_invalidate(unsigned vmid, uint64_t ipa, uint64_t size);

#endif
