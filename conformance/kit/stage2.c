#include "stage2.h"

#include <stdlib.h>

#include "gpc.h"
#include "syndrome.h"

#define DESCRIPTOR_VALID (UINT64_C(1) << 0)
#define DESCRIPTOR_NOT_BLOCK (UINT64_C(1) << 1)
#define DESCRIPTOR_READ (UINT64_C(1) << 6)
#define DESCRIPTOR_WRITE (UINT64_C(1) << 7)
#define DESCRIPTOR_ACCESSED (UINT64_C(1) << 10)
#define DESCRIPTOR_ADDRESS UINT64_C(0x0000fffffffff000)
#define DESCRIPTOR_NS (UINT64_C(1) << 55)
#define VTCR_WIDE_VMID (UINT64_C(1) << 19)

enum { LAST_LEVEL = 3, INDEX_BITS = 9, CONCATENATION_BITS = 4, ADDRESS_BITS = 48 };

struct translation {
    unsigned vmid;
    unsigned level;
    uint64_t ipa; /* the start of the page or block */
    uint64_t descriptor;
};

/* One TLB stands for those of all CPUs: any of them could have fetched any of its entries. */
static struct translation *tlb;
static size_t tlb_count, tlb_capacity;

/* For each CPU, those of the Realm that it is running, if any. */
static const struct stage2_registers *running[KIT_CPUS];

static unsigned level_shift(unsigned level)
{
    return 12 + INDEX_BITS * (LAST_LEVEL - level);
}

static uint64_t level_size(unsigned level)
{
    return UINT64_C(1) << level_shift(level);
}

static bool overlaps(const struct translation *entry, unsigned vmid, uint64_t ipa, uint64_t size)
{
    if (entry->vmid != vmid || size == 0)
        return false;
    return ipa <= entry->ipa ? entry->ipa - ipa < size
                             : ipa - entry->ipa < level_size(entry->level);
}

static bool tlb_find(unsigned vmid, uint64_t ipa, struct translation *found)
{
    for (size_t i = 0; i < tlb_count; i++) {
        if (overlaps(&tlb[i], vmid, ipa, 1)) {
            *found = tlb[i];
            return true;
        }
    }
    return false;
}

static void tlb_add(struct translation entry)
{
    if (tlb_count == tlb_capacity) {
        tlb_capacity = 2 * tlb_capacity + 16;
        if (!(tlb = realloc(tlb, tlb_capacity * sizeof *tlb)))
            kit_panic("the kit has no memory for the TLB");
    }
    tlb[tlb_count++] = entry;
}

/* Fills in all of `found` but the VMID. Returns 0 or a fault status code. */
static unsigned walk(struct stage2_registers registers, uint64_t ipa, struct translation *found)
{
    static const unsigned start_levels[] = {2, 1, 0, 3};
    unsigned level = start_levels[registers.vtcr >> 6 & 3];
    unsigned ipa_bits = 64 - (registers.vtcr & 0x3f);
    bool consistent = ipa_bits <= ADDRESS_BITS && ipa_bits > level_shift(level) &&
                      ipa_bits <= level_shift(level) + INDEX_BITS + CONCATENATION_BITS;
    if (!consistent || ipa >> ipa_bits)
        return FAULT_TRANSLATION;

    /* Concatenated roots are one wide table, and the hardware takes it to be aligned. */
    uint64_t root_size = UINT64_C(8) << (ipa_bits - level_shift(level));
    uint64_t table = registers.vttbr & DESCRIPTOR_ADDRESS & ~(root_size - 1);
    uint64_t index = ipa >> level_shift(level);

    for (;;) {
        const uint64_t *entry = gpc_access(KIT_PAS_REALM, table + 8 * index, sizeof *entry);
        if (!entry)
            return FAULT_GPF_ON_WALK + level;
        bool block = !(*entry & DESCRIPTOR_NOT_BLOCK);
        if (!(*entry & DESCRIPTOR_VALID) || (block && (level == 0 || level == LAST_LEVEL)))
            return FAULT_TRANSLATION + level;
        if (block || level == LAST_LEVEL) {
            found->level = level;
            found->ipa = ipa & ~(level_size(level) - 1);
            found->descriptor = *entry;
            return *entry & DESCRIPTOR_ACCESSED ? 0 : FAULT_ACCESS_FLAG + level;
        }
        table = *entry & DESCRIPTOR_ADDRESS;
        index = ipa >> level_shift(++level) & ((1u << INDEX_BITS) - 1);
    }
}

static unsigned vmid_of(struct stage2_registers registers)
{
    return registers.vttbr >> 48 & (registers.vtcr & VTCR_WIDE_VMID ? 0xffff : 0xff);
}

void stage2_set_running(unsigned cpu, const struct stage2_registers *registers)
{
    running[cpu] = registers;
}

/* A running Realm may walk its tables at any time, so invalidating a valid entry achieves nothing. */
static bool refetch(struct translation *entry)
{
    for (unsigned cpu = 0; cpu < KIT_CPUS; cpu++)
        if (running[cpu] && vmid_of(*running[cpu]) == entry->vmid)
            return walk(*running[cpu], entry->ipa, entry) == 0;
    return false;
}

void kit_stage2_invalidate(unsigned vmid, uint64_t ipa, uint64_t size)
{
    size_t kept = 0;
    for (size_t i = 0; i < tlb_count; i++)
        if (!overlaps(&tlb[i], vmid, ipa, size) || refetch(&tlb[i]))
            tlb[kept++] = tlb[i];
    tlb_count = kept;
}

unsigned stage2_access(struct stage2_registers registers, uint64_t ipa, bool write, uint64_t **word)
{
    unsigned vmid = vmid_of(registers);
    struct translation found = {.vmid = vmid};
    if (!tlb_find(vmid, ipa, &found)) {
        unsigned fault = walk(registers, ipa, &found);
        if (fault)
            return fault;
        tlb_add(found);
    }
    if (!(found.descriptor & (write ? DESCRIPTOR_WRITE : DESCRIPTOR_READ)))
        return FAULT_PERMISSION + found.level;

    enum kit_pas pas = found.descriptor & DESCRIPTOR_NS ? KIT_PAS_NS : KIT_PAS_REALM;
    uint64_t base = found.descriptor & DESCRIPTOR_ADDRESS & ~(level_size(found.level) - 1);
    uint64_t pa = base + (ipa - found.ipa);
    if ((*word = gpc_access(pas, pa, sizeof **word)))
        return 0;
    return gpc_allows(pas, pa) ? FAULT_EXTERNAL : FAULT_GPF;
}
