/* All that the reference firmware knows of the hardware. A platform defines these functions. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GRANULE_SIZE UINT64_C(0x1000)

/* A port may put memory elsewhere, below 2^48, and add a second bank above the first. */
#if __has_include(<memory_map.h>)
#include <memory_map.h>
#endif

/* Delegable memory, and the Root memory that holds the GPT. Each bank lies within its own gigabyte. */
#ifndef MEMORY_BASE
#define MEMORY_BASE UINT64_C(0x80000000)
#endif
#define MEMORY_SIZE UINT64_C(0x1000000)
#ifdef FAR_MEMORY_BASE
#define FAR_MEMORY_SIZE UINT64_C(0x100000)
#else
#define FAR_MEMORY_BASE MEMORY_BASE
#define FAR_MEMORY_SIZE UINT64_C(0)
#endif
#define MEMORY_BANKS (FAR_MEMORY_SIZE ? 2 : 1)
#define MEMORY_GRANULES ((MEMORY_SIZE + FAR_MEMORY_SIZE) / GRANULE_SIZE)
#define PROTECTED_BITS (FAR_MEMORY_BASE >> 42 ? 48 : FAR_MEMORY_BASE >> 32 || FAR_MEMORY_SIZE ? 42 : 32)
#define PROTECTED_SIZE_CODE (PROTECTED_BITS == 48 ? 5u : PROTECTED_BITS == 42 ? 3u : 0u)
#define ROOT_MEMORY_BASE UINT64_C(0x40000000)
#define ROOT_MEMORY_SIZE (PROTECTED_BITS > 32 ? UINT64_C(0x400000) : UINT64_C(0x60000))

enum { VMID_BITS = 8, GIC_LIST_REGISTERS = 1, GENERAL_REGISTERS = 31 };

/* The processor has SVE, activity monitors, profiling, a trace buffer, and 6 of each debug point. */
#define ID_AA64PFR0 UINT64_C(0x0010100100001111)
#define ID_AA64DFR0 UINT64_C(0x0000100100505709)

/* Physical address spaces, numbered as the architecture's {NSE, NS} bits. */
enum pas { PAS_SECURE, PAS_NS, PAS_ROOT, PAS_REALM };

/* Granules are numbered through both banks. An address outside them has MEMORY_GRANULES or more. */
static inline uint64_t granule_number(uint64_t pa)
{
    if (pa - MEMORY_BASE < MEMORY_SIZE)
        return (pa - MEMORY_BASE) / GRANULE_SIZE;
    return MEMORY_SIZE / GRANULE_SIZE + (pa - FAR_MEMORY_BASE) / GRANULE_SIZE;
}

static inline uint64_t numbered_granule(uint64_t number)
{
    const uint64_t offset = number * GRANULE_SIZE;
    return offset < MEMORY_SIZE ? MEMORY_BASE + offset : FAR_MEMORY_BASE + (offset - MEMORY_SIZE);
}

static inline bool is_delegable_granule(uint64_t pa)
{
    return pa % GRANULE_SIZE == 0 && granule_number(pa) < MEMORY_GRANULES;
}

/* Memory. An access stays within one granule. */

/* For the firmware's own granules, where a fault is fatal. */
void *platform_map(enum pas pas, uint64_t granule);
/* For memory that someone else may take away at any time; false on a fault. */
bool platform_read(enum pas pas, uint64_t pa, void *buffer, size_t size);
bool platform_write(enum pas pas, uint64_t pa, const void *buffer, size_t size);

/* Maintenance. Each operation reaches all CPUs, and is complete when it returns. */

void platform_enable_gpc(uint64_t gpccr, uint64_t gptbr);
/* Makes earlier stores visible to table walks. */
void platform_barrier(void);
void platform_invalidate_gpt(uint64_t pa, uint64_t size);
void platform_invalidate_stage2(unsigned vmid, uint64_t ipa, uint64_t size);
/* Cleans and invalidates to the point of physical aliasing. */
void platform_flush(enum pas pas, uint64_t pa, uint64_t size);

/* Locks. A zeroed one is free. */

struct lock {
    uint8_t held;
};

void platform_lock(struct lock *lock);
void platform_unlock(struct lock *lock);
void platform_lock_gpt(void);
void platform_unlock_gpt(void);

/* Other exception levels. */

/* A Realm's virtual CPU. */
struct realm_context {
    uint64_t x[GENERAL_REGISTERS];
    uint64_t pc, pstate;
    uint64_t esr_el1, far_el1, elr_el1, spsr_el1, vbar_el1, sctlr_el1, mair_el1;
    uint64_t contextidr_el1, tpidr_el1, tpidr_el0, tpidrro_el0;
    uint64_t cntp_ctl, cntp_cval, cntv_ctl, cntv_cval;
    uint64_t vttbr, vtcr, hcr, mpidr;
    uint64_t gic_hcr, gic_vmcr, gic_lrs[GIC_LIST_REGISTERS];
};

/* Why a Realm stopped: an interrupt, or an exception with these EL2 registers. */
struct trap {
    bool irq, fiq, serror;
    uint64_t esr, far, hpfar;
};

struct trap platform_run_realm(struct realm_context *context);

/* The RMM's SMC to the monitor; returns x0. */
uint64_t platform_call_monitor(uint32_t function, uint64_t argument);

_Noreturn void platform_panic(const char *reason);

#endif
