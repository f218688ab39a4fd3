#include "stage2.h"

#include "gpc.h"
#include "syndrome.h"

#define DESCRIPTOR_VALID (UINT64_C(1) << 0)
#define DESCRIPTOR_NOT_BLOCK (UINT64_C(1) << 1)
#define DESCRIPTOR_READ (UINT64_C(1) << 6)
#define DESCRIPTOR_WRITE (UINT64_C(1) << 7)
#define DESCRIPTOR_ACCESSED (UINT64_C(1) << 10)
#define DESCRIPTOR_ADDRESS UINT64_C(0x0000fffffffff000)
#define DESCRIPTOR_WIDE_ADDRESS UINT64_C(0x0003fffffffff000)
#define DESCRIPTOR_NS (UINT64_C(1) << 55)

enum { INDEX_BITS = 9, CONCATENATION_BITS = 4 };

/* For each CPU, those of the Realm that it is running, if any. */
static const struct stage2_registers *running[KIT_CPUS];

unsigned stage2_vmid(struct stage2_registers registers)
{
    return registers.vttbr >> 48 & (registers.vtcr & VTCR_WIDE_VMID ? 0xffff : 0xff);
}

bool stage2_has_lpa2(struct stage2_registers registers)
{
    return registers.vtcr & VTCR_LPA2;
}

void stage2_set_running(unsigned cpu, const struct stage2_registers *registers)
{
    running[cpu] = registers;
}

const struct stage2_registers *stage2_running(unsigned vmid)
{
    for (unsigned cpu = 0; cpu < KIT_CPUS; cpu++)
        if (running[cpu] && stage2_vmid(*running[cpu]) == vmid)
            return running[cpu];
    return NULL;
}

static uint64_t address_in(struct stage2_registers registers, uint64_t descriptor)
{
    if (!stage2_has_lpa2(registers))
        return descriptor & DESCRIPTOR_ADDRESS;
    return (descriptor & DESCRIPTOR_WIDE_ADDRESS) | (descriptor >> 8 & 3) << 50;
}

/* By VTCR_EL2.PS. */
static bool is_too_high(struct stage2_registers registers, uint64_t pa)
{
    static const unsigned bits[] = {32, 36, 40, 42, 44, 48, 52, 52};
    return pa >> bits[registers.vtcr >> 16 & 7];
}

/* Level -1 has codes of its own. */
static unsigned fault_at(unsigned kind, int level)
{
    if (level >= 0)
        return kind + (unsigned)level;
    return kind == FAULT_ADDRESS_SIZE ? 0x29 : kind == FAULT_TRANSLATION ? 0x2b : 0x23;
}

/* Reads the descriptor at `pa` into `found`, whose level is its own. Returns 0 or a fault. */
static unsigned fetch(struct stage2_registers registers, uint64_t pa, uint64_t ipa,
                      struct translation *found)
{
    const int level = found->level;
    const uint64_t *descriptor = gpc_access(KIT_PAS_REALM, pa, sizeof *descriptor);
    if (!descriptor)
        return fault_at(FAULT_GPF_ON_WALK, level);
    const bool block = !(*descriptor & DESCRIPTOR_NOT_BLOCK);
    const int first_block_level = stage2_has_lpa2(registers) ? 0 : 1;
    if (!(*descriptor & DESCRIPTOR_VALID) || (block && (level < first_block_level || level == TLB_LAST_LEVEL)))
        return fault_at(FAULT_TRANSLATION, level);
    if (is_too_high(registers, address_in(registers, *descriptor)))
        return fault_at(FAULT_ADDRESS_SIZE, level);

    found->ipa = ipa & ~(level_size(level) - 1);
    found->descriptor = *descriptor;
    found->is_table = !block && level < TLB_LAST_LEVEL;
    const bool accessed = *descriptor & DESCRIPTOR_ACCESSED || registers.vtcr & VTCR_SETS_ACCESSED;
    return found->is_table || accessed ? 0 : fault_at(FAULT_ACCESS_FLAG, level);
}

static unsigned fetch_from_root(struct stage2_registers registers, uint64_t ipa, struct translation *found)
{
    static const int start_levels[] = {2, 1, 0, 3};
    const bool lpa2 = stage2_has_lpa2(registers);
    const int level = lpa2 && registers.vtcr & VTCR_FIVE_LEVELS ? -1 : start_levels[registers.vtcr >> 6 & 3];
    const unsigned ipa_bits = 64 - (registers.vtcr & 0x3f), shift = level_shift(level);
    const bool has_small_granules = (registers.vtcr >> 14 & 3) == 0;
    if (!has_small_granules || ipa_bits > (lpa2 ? 52u : 48u) || ipa_bits <= shift ||
        ipa_bits > shift + INDEX_BITS + CONCATENATION_BITS || ipa >> ipa_bits)
        return FAULT_TRANSLATION;

    /* Concatenated roots are one wide table, and the hardware takes it to be aligned. */
    const uint64_t root_size = UINT64_C(8) << (ipa_bits - shift);
    const uint64_t upper = lpa2 ? (registers.vttbr >> 2 & 0xf) << 48 : 0;
    const uint64_t root = (registers.vttbr & DESCRIPTOR_ADDRESS & ~(root_size - 1)) | upper;
    if (is_too_high(registers, root))
        return FAULT_ADDRESS_SIZE;
    found->level = level;
    return fetch(registers, root + 8 * (ipa >> shift), ipa, found);
}

static unsigned descend(struct stage2_registers registers, uint64_t ipa, struct translation *found)
{
    const uint64_t index = ipa >> level_shift(++found->level) & ((1u << INDEX_BITS) - 1);
    return fetch(registers, address_in(registers, found->descriptor) + 8 * index, ipa, found);
}

bool stage2_refetch(struct stage2_registers registers, struct translation *entry)
{
    const struct translation old = *entry;
    unsigned fault = fetch_from_root(registers, old.ipa, entry);
    while (!fault && entry->is_table && !(old.is_table && entry->level >= old.level))
        fault = descend(registers, old.ipa, entry);
    return !fault;
}

/* Goes on from whatever the TLB has, and leaves each further descriptor there. */
static unsigned translate(const struct stage2_cache *cache, struct stage2_registers registers, uint64_t ipa,
                          struct translation *found)
{
    bool has_table = cache->find(found->vmid, ipa, found);
    if (has_table && !found->is_table)
        return 0;
    do {
        unsigned fault = has_table ? descend(registers, ipa, found) : fetch_from_root(registers, ipa, found);
        if (fault)
            return fault;
        cache->add(*found);
    } while ((has_table = found->is_table));
    return 0;
}

unsigned stage2_access_through(const struct stage2_cache *cache, struct stage2_registers registers,
                               uint64_t ipa, bool write, uint64_t **word)
{
    struct translation found = {.vmid = stage2_vmid(registers)};
    unsigned fault = translate(cache, registers, ipa, &found);
    if (fault)
        return fault;
    if (!(found.descriptor & (write ? DESCRIPTOR_WRITE : DESCRIPTOR_READ)))
        return fault_at(FAULT_PERMISSION, found.level);

    enum kit_pas pas = found.descriptor & DESCRIPTOR_NS ? KIT_PAS_NS : KIT_PAS_REALM;
    uint64_t base = address_in(registers, found.descriptor) & ~(level_size(found.level) - 1);
    uint64_t pa = base + (ipa - found.ipa);
    if ((*word = gpc_word(pas, pa)))
        return 0;
    return gpc_allows(pas, pa) ? FAULT_EXTERNAL : FAULT_GPF;
}

unsigned stage2_access(struct stage2_registers registers, uint64_t ipa, bool write, uint64_t **word)
{
    static const struct stage2_cache of_cpus = {tlb_find, tlb_add};
    return stage2_access_through(&of_cpus, registers, ipa, write, word);
}
