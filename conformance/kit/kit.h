/* What the kit gives a port: the simulated hardware that its firmware runs on. */
#ifndef KIT_KIT_H
#define KIT_KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KIT_CPUS = 8, KIT_REGISTERS = 31 };

/* Physical address spaces, numbered as the architecture's {NSE, NS} bits. */
enum kit_pas { KIT_PAS_SECURE, KIT_PAS_NS, KIT_PAS_ROOT, KIT_PAS_REALM };

/* CPUs and locks. Each CPU is a coroutine, and one of them runs at a time. */

unsigned kit_cpu(void);

/*
 * A lock is the bits `mask` of a byte. In a race, CPUs switch before one is taken and after one is
 * released. A wait that cannot end is a `hang`. It is a `crash` to release a lock that the CPU does
 * not hold, or to hold one on returning to the Host or entering a Realm.
 */
void kit_lock(volatile uint8_t *lock, uint8_t mask);
void kit_unlock(volatile uint8_t *lock, uint8_t mask);

/* Optional: precedes an atomic access. CPUs switch here, unless this one holds a lock in the word. */
void kit_share(const volatile void *word, size_t size, bool changes);

/* Ends the trace with `crash`; the reason goes to standard error. */
_Noreturn void kit_panic(const char *reason);

/* Granule protection. The registers are shared by all CPUs. */

struct kit_gpc_registers {
    uint64_t gpccr;
    uint64_t gptbr;
};
extern struct kit_gpc_registers kit_gpc;

/*
 * The bytes at `pa`, within one granule; NULL if the GPT refuses `pas` or nothing is there.
 * In a race, CPUs switch before an access to the Non-secure address space, whose pointer must
 * be used at once.
 */
void *kit_access(enum kit_pas pas, uint64_t pa, size_t size);

/* For a design's check: whether the access is a `read`, `write` or `probe`, and so of no CPU. */
bool kit_host_is_accessing(void);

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

/* What a Realm's instructions depend on. Those of EL1 and EL0 are the Realm's own. */
enum kit_register {
    KIT_ELR_EL2,
    KIT_SPSR_EL2,
    KIT_HCR_EL2,
    KIT_VMPIDR_EL2,
    KIT_ICH_HCR_EL2,
    KIT_ICH_VMCR_EL2,
    KIT_SCTLR_EL1,
    KIT_VBAR_EL1,
    KIT_SPSR_EL1,
    KIT_MAIR_EL1,
    KIT_CONTEXTIDR_EL1,
    KIT_TPIDR_EL1,
    KIT_TPIDR_EL0,
    KIT_TPIDRRO_EL0,
    KIT_CNTP_CTL_EL0,
    KIT_CNTP_CVAL_EL0,
    KIT_CNTV_CTL_EL0,
    KIT_CNTV_CVAL_EL0,
    KIT_SYSTEM_REGISTERS,
};

/*
 * Why a Realm stopped: an interrupt, or an exception with these EL2 registers. Only a port with
 * `system_register` is given `fiq` or `serror`.
 */
struct kit_trap {
    bool irq;
    uint64_t esr;
    uint64_t far;
    uint64_t hpfar;
    bool fiq;
    bool serror;
};

/* Optional: where the Realm is about to run, and what EL1 was told of its last exception. */
void kit_realm_state(uint64_t pc, uint64_t esr_el1, uint64_t far_el1, uint64_t elr_el1);

/* Logs `realm`, then plays the Realm's stimuli on `x` until one of them traps. */
struct kit_trap kit_run_realm(uint64_t x[KIT_REGISTERS], uint64_t vttbr, uint64_t vtcr);

/*
 * The firmware's own instructions. `operation` is a TLBI's in lower case, such as "ripas2e1is",
 * and `option` a DSB's, such as "ish". A TLBI has no effect until a DSB has completed it.
 */
void kit_tlbi(const char *operation, uint64_t operand, uint64_t vttbr, uint64_t vtcr);
void kit_dsb(const char *option);

/* In place of those: drops at once, on all CPUs, whatever is cached of that range for `vmid`. */
void kit_stage2_invalidate(unsigned vmid, uint64_t ipa, uint64_t size);

#endif
