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
 * The bytes at `pa`, within one granule; NULL if the GPT refuses `pas` or no RAM is there.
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

/* Devices, for a port with `devices`. */

/*
 * The mock device's messages, which stand for SPDM, IDE and TDISP. A request is a kind and, but for
 * the first kind, a function's id. The answer is the request with one of the last two bits set.
 */
enum {
    KIT_MESSAGE_PDEV = 1,
    KIT_MESSAGE_LOCK,
    KIT_MESSAGE_START,
    KIT_MESSAGE_STOP,
    KIT_MESSAGE_REPORT,
    KIT_MESSAGE_MEASUREMENTS,
    KIT_MESSAGE_FUNCTION_SHIFT = 16,
    KIT_MESSAGE_ACCEPTED = 0x100,
    KIT_MESSAGE_REFUSED = 0x200,
};

/*
 * An SMMUv3 with stage 2 alone, of which only the Realm interface works. Its registers go by their
 * offset from its base, and are accessed whole. Others read as 0 and ignore writes; no event is
 * recorded. The tables and the queue are read in the Realm address space, behind the GPT check.
 *
 * It keeps each valid stream entry that it has read, and by VMID each page, block and link to a
 * table. Only its own commands drop them, and only at the next SYNC. A CPU's TLBI does not.
 */
enum kit_smmu_register {
    KIT_SMMU_IDR0 = 0x00,
    KIT_SMMU_IDR1 = 0x04, /* [5:0] bits of a stream id, [25:21] log2 of the longest queue: 8 */
    KIT_SMMU_IDR3 = 0x0c,
    KIT_SMMU_IDR5 = 0x14,
    KIT_SMMU_AIDR = 0x1c,

    KIT_SMMU_REALM_PAGES = 0x20000,
    KIT_SMMU_R_IDR0 = KIT_SMMU_REALM_PAGES,
    /* The two KIT_SMMU_ENABLE bits. They are acknowledged at once. */
    KIT_SMMU_R_CR0 = KIT_SMMU_REALM_PAGES + 0x20,
    KIT_SMMU_R_CR0ACK = KIT_SMMU_REALM_PAGES + 0x24,
    /* While bit 0 of these differs, an error has stopped the queue. Bit 4 is for a failed MSI. */
    KIT_SMMU_R_GERROR = KIT_SMMU_REALM_PAGES + 0x60,
    KIT_SMMU_R_GERRORN = KIT_SMMU_REALM_PAGES + 0x64,

    /*
     * The stream table's address, and its format: [5:0] log2 of the number of streams, [17:16] 0 for
     * linear or 1 for two levels, [10:6] how many low bits of an id index level 2. Both ignore
     * writes under KIT_SMMU_ENABLE.
     *
     * A word of level 1 is a table's address | 1 + log2 of its entries; or 0. An entry has 8 words:
     *   0: [0] valid, [3:1] 6 for stage 2, or 4 to reach the Realm address space untranslated
     *   2: [15:0] VMID, [50:32] VTCR_EL2[18:0], [51] must be set, [53] ignores the access flag
     *   3: the root table's address | [2] VTCR_EL2.SL2 | [3] VTCR_EL2.DS
     */
    KIT_SMMU_R_STRTAB_BASE = KIT_SMMU_REALM_PAGES + 0x80,
    KIT_SMMU_R_STRTAB_BASE_CFG = KIT_SMMU_REALM_PAGES + 0x88,

    /*
     * The queue's address | log2 of its entries, and where the next command is written and read: an
     * index, with a bit above it that flips at each wrap. CONS[30:24] is 1 after an illegal command
     * and 2 after a fault. BASE and CONS ignore writes under KIT_SMMU_ENABLE_COMMANDS.
     */
    KIT_SMMU_R_CMDQ_BASE = KIT_SMMU_REALM_PAGES + 0x90,
    KIT_SMMU_R_CMDQ_PROD = KIT_SMMU_REALM_PAGES + 0x98,
    KIT_SMMU_R_CMDQ_CONS = KIT_SMMU_REALM_PAGES + 0x9c,
};

/* Without the first, every access by a device aborts. Clearing it drops nothing from the caches. */
enum { KIT_SMMU_ENABLE = 1 << 0, KIT_SMMU_ENABLE_COMMANDS = 1 << 3 };

/* A command has two words. The first is one of these | the stream id or VMID << 32. */
enum kit_smmu_command {
    KIT_SMMU_PREFETCH_CONFIG = 0x01,
    KIT_SMMU_CFGI_STE = 0x03,
    /* The second word is n, for an aligned 2 << n streams. 31 is for all. */
    KIT_SMMU_CFGI_STE_RANGE = 0x04,
    KIT_SMMU_TLBI_S12_VMALL = 0x28,
    /*
     * The second word is an IPA | [0] spares links. If its [11:10] is 1, the command covers
     * (first[16:12] + 1) << first[25:20] pages, and [9:8] may name the level of the leaves.
     */
    KIT_SMMU_TLBI_S2_IPA = 0x2a,
    /* For every VMID. */
    KIT_SMMU_TLBI_NSNH_ALL = 0x30,
    /* If first[13:12] is 1, it then stores first[63:32] at the address in the second word. */
    KIT_SMMU_SYNC = 0x46,
};

uint64_t kit_smmu_read(uint64_t offset);
/* The queue has been consumed when this returns. In a race, CPUs switch before it. */
void kit_smmu_write(uint64_t offset, uint64_t value);

#endif
