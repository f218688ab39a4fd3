#include "smmu_streams.h"

#include <stdlib.h>

#include "bits.h"
#include "gpc.h"
#include "port.h"
#include "smmu.h"
#include "smmu_tlb.h"

enum { FORMAT_TWO_LEVELS = 1, ENTRY_VALID = 1, CONFIG_BYPASS = 4, CONFIG_STAGE2 = 6 };

struct entry {
    uint64_t words[8];
};

static struct cached {
    uint64_t stream;
    struct entry entry;
} *cache;
static size_t count, capacity;

static bool locate(uint64_t stream, uint64_t *pa)
{
    const uint64_t format = smmu_registers.stream_format;
    const uint64_t table = address_from_bit(smmu_registers.stream_table, 6);
    if (stream >> port_devices()->stream_bits || stream >> field(format, 0, 6))
        return false;
    if (field(format, 16, 2) != FORMAT_TWO_LEVELS) {
        *pa = table + stream * sizeof(struct entry);
        return true;
    }

    const unsigned split = (unsigned)field(format, 6, 5);
    const uint64_t *link = smmu_memory(KIT_PAS_REALM, table + (stream >> split) * sizeof *link, sizeof *link);
    const uint64_t span = link ? field(*link, 0, 5) : 0, index = field(stream, 0, split);
    if (!span || span > split + 1 || index >> (span - 1))
        return false;
    *pa = address_from_bit(*link, 6) + index * sizeof(struct entry);
    return true;
}

/* The stream's valid entry, which stays in the cache; or NULL. */
static const struct entry *entry_of(uint64_t stream)
{
    if (!(smmu_registers.control & KIT_SMMU_ENABLE))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (cache[i].stream == stream)
            return &cache[i].entry;

    uint64_t pa;
    const struct entry *entry = locate(stream, &pa) ? smmu_memory(KIT_PAS_REALM, pa, sizeof *entry) : NULL;
    if (!entry || !(entry->words[0] & ENTRY_VALID))
        return NULL;
    if (count == capacity) {
        capacity = 2 * capacity + 4;
        if (!(cache = realloc(cache, capacity * sizeof *cache)))
            kit_panic("the kit has no memory for the SMMU's stream entries");
    }
    cache[count] = (struct cached){stream, *entry};
    return &cache[count++].entry;
}

void streams_prefetch(uint64_t stream)
{
    entry_of(stream);
}

void streams_forget(uint64_t stream, unsigned bits)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (cache[i].stream >> bits != stream >> bits)
            cache[kept++] = cache[i];
    count = kept;
}

/* What a CPU's registers would hold for the same walk. */
static struct stage2_registers registers_in(const struct entry *entry)
{
    const uint64_t control = entry->words[2], root = entry->words[3];
    const bool lpa2 = field(root, 3, 1), ignores_access_flag = field(control, 53, 1);
    return (struct stage2_registers){
        .vttbr = field(control, 0, 16) << 48 | field(root, 4, 44) << 4 | (lpa2 ? field(root, 48, 4) << 2 : 0),
        .vtcr = field(control, 32, 19) | VTCR_WIDE_VMID | (ignores_access_flag ? VTCR_SETS_ACCESSED : 0) |
                (lpa2 ? VTCR_LPA2 : 0) | (field(root, 2, 1) ? VTCR_FIVE_LEVELS : 0),
    };
}

uint64_t *streams_access(uint64_t stream, uint64_t address, bool write)
{
    const struct entry *entry = entry_of(stream);
    if (!entry)
        return NULL;
    const uint64_t config = field(entry->words[0], 1, 3);
    if (config == CONFIG_BYPASS)
        return gpc_word(KIT_PAS_REALM, address);
    const bool has_64_bit_tables = field(entry->words[2], 51, 1);
    if (config != CONFIG_STAGE2 || !has_64_bit_tables)
        return NULL;
    uint64_t *word;
    return stage2_access_through(&smmu_tlb, registers_in(entry), address, write, &word) ? NULL : word;
}
