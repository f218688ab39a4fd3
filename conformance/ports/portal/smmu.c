/*
 * An SMMU with stage 2 only. Just before firmware stores to its registers or its tables, it caches
 * every stream entry and every translation that it can reach.
 */
#include "hardware.h"

enum { CACHED_PER_STREAM = 64, CACHED_TRANSLATIONS = 1024 };

static struct stream_cache {
    uint64_t entries[CACHED_PER_STREAM];
    unsigned count;
} streams[DEVICE_COUNT];

static struct translation {
    unsigned vmid, stream;
    uint64_t address, pa;
} translations[CACHED_TRANSLATIONS];
static unsigned translation_count;

/* Zero where the walk faults. */
static uint64_t fetch(uint64_t pa)
{
    return checker_allows(UNIT_SMMU, KIT_PAS_NS, pa) && word_at(pa) ? *word_at(pa) : 0;
}

static uint64_t stream_entry(unsigned stream)
{
    return *word_at(SMMU_BASE + SMMU_CONTROL) & STREAM_BYPASS ? STREAM_BYPASS
                                                              : fetch(TABLES_BASE + 8 * stream);
}

static unsigned vmid_of(uint64_t entry)
{
    return (unsigned)(entry >> STREAM_VMID_SHIFT);
}

static bool is_valid(uint64_t descriptor)
{
    return (descriptor & IO_VALID) == IO_VALID;
}

static const struct translation *cached(unsigned vmid, unsigned stream, uint64_t address)
{
    for (const struct translation *t = translations; t < translations + translation_count; t++)
        if (t->vmid == vmid && t->stream == stream && t->address == address)
            return t;
    return NULL;
}

static void cache_leaves(unsigned vmid, unsigned stream, uint64_t link, uint64_t base)
{
    for (unsigned index = 0; index < IO_ENTRIES; index++) {
        uint64_t address = base + index * GRANULE_SIZE;
        uint64_t leaf = fetch(io_entry_at(link, address, IO_LEAF_SHIFT));
        if (is_valid(leaf) && !cached(vmid, stream, address) &&
            translation_count < CACHED_TRANSLATIONS)
            translations[translation_count++] =
                (struct translation){vmid, stream, address, leaf & IO_ADDRESS};
    }
}

static void cache_translations(unsigned stream, uint64_t entry)
{
    if (entry & (STREAM_BYPASS | STREAM_BLOCKED) || !(entry & IO_ADDRESS))
        return;
    for (uint64_t base = MEMORY_BASE; io_table_covers(base); base += IO_ENTRIES * GRANULE_SIZE) {
        uint64_t link = fetch(io_entry_at(entry, base, IO_ROOT_SHIFT));
        if (is_valid(link))
            cache_leaves(vmid_of(entry), stream, link, base);
    }
}

static void prefetch(unsigned stream)
{
    struct stream_cache *cache = &streams[stream];
    uint64_t entry = stream_entry(stream);
    bool known = false;
    for (unsigned i = 0; i < cache->count; i++)
        known |= cache->entries[i] == entry;
    if (!known && cache->count < CACHED_PER_STREAM)
        cache->entries[cache->count++] = entry;
    for (unsigned i = 0; i < cache->count; i++)
        cache_translations(stream, cache->entries[i]);
}

static bool translate(unsigned stream, uint64_t entry, uint64_t page, uint64_t *pa)
{
    *pa = page;
    if (entry & (STREAM_BYPASS | STREAM_BLOCKED))
        return !(entry & STREAM_BLOCKED);
    const struct translation *known = cached(vmid_of(entry), stream, page);
    if (known) {
        *pa = known->pa;
        return true;
    }
    uint64_t link = io_table_covers(page) ? fetch(io_entry_at(entry, page, IO_ROOT_SHIFT)) : 0;
    uint64_t leaf = is_valid(link) ? fetch(io_entry_at(link, page, IO_LEAF_SHIFT)) : 0;
    *pa = leaf & IO_ADDRESS;
    return is_valid(leaf);
}

bool smmu_passes(unsigned stream, uint64_t address, uint64_t *pa)
{
    uint64_t offset = address % GRANULE_SIZE, page = address - offset;
    bool translated = translate(stream, stream_entry(stream), page, pa);
    for (unsigned i = 0; !translated && i < streams[stream].count; i++)
        translated = translate(stream, streams[stream].entries[i], page, pa);
    *pa += offset;
    return translated && checker_allows(UNIT_SMMU, KIT_PAS_NS, *pa) && word_at(*pa);
}

static void invalidate_page(uint64_t page)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < translation_count; i++)
        if (translations[i].address != page)
            translations[kept++] = translations[i];
    translation_count = kept;
    devices_land_on(page);
}

static void invalidate_all(void)
{
    for (unsigned stream = 0; stream < DEVICE_COUNT; stream++)
        streams[stream].count = 0;
    translation_count = 0;
}

void smmu_store(uint64_t *word, uint64_t value)
{
    for (unsigned stream = 0; stream < DEVICE_COUNT; stream++)
        prefetch(stream);

    unsigned stream = (unsigned)(value % DEVICE_COUNT);
    if (word == word_at(SMMU_BASE + SMMU_INVALIDATE_STREAM))
        streams[stream].count = 0;
    else if (word == word_at(SMMU_BASE + SMMU_INVALIDATE_PAGE))
        invalidate_page(value);
    else if (word == word_at(SMMU_BASE + SMMU_INVALIDATE_ALL))
        invalidate_all();
    else if (word == word_at(SMMU_BASE + SMMU_SYNC))
        device_land(stream);
    else if (word == word_at(SMMU_BASE + SMMU_RESET_DEVICE))
        device_reset(stream);
    else
        *word = value;
}
