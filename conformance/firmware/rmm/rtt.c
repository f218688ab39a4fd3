#include "rmm/rtt.h"

#include "rmm/version.h"

#define DESCRIPTOR_VALID UINT64_C(1)
#define DESCRIPTOR_TYPE UINT64_C(3)
#define DESCRIPTOR_BLOCK UINT64_C(1)
#define DESCRIPTOR_TABLE_OR_PAGE UINT64_C(3)
#define DESCRIPTOR_ADDRESS UINT64_C(0x0000fffffffff000)
/* Normal write-back memory, readable and writable, inner shareable, accessed. */
#define DESCRIPTOR_RAM (UINT64_C(0xf) << 2 | UINT64_C(3) << 6 | UINT64_C(3) << 8 | 1u << 10)
#define DESCRIPTOR_NEVER_EXECUTE (UINT64_C(1) << 54)
/* Non-cacheable, readable and writable, outer shareable, accessed, never executable. */
#define DESCRIPTOR_DEVICE (5u << 2 | 3u << 6 | 2u << 8 | 1u << 10 | DESCRIPTOR_NEVER_EXECUTE)
#define DESCRIPTOR_NS (UINT64_C(1) << 55)
/* Non-secure, never executable, inner shareable, accessed. The Host chooses the rest. */
#define DESCRIPTOR_SHARED (DESCRIPTOR_NS | DESCRIPTOR_NEVER_EXECUTE | UINT64_C(3) << 8 | 1u << 10)

/* The hardware ignores the rest of an invalid descriptor, so the entry's state is kept there. */
enum { INVALID_HIPAS_SHIFT = 2, INVALID_RIPAS_SHIFT = 5, INVALID_FIELD_MASK = 7 };

/* Write-back inner-shareable walks, 4 KiB granules, 48-bit output, and the RES1 bit. */
#define VTCR_FIXED (1u << 8 | 1u << 10 | 3u << 12 | 5u << 16 | 1u << 31)

static uint64_t encode(struct rtt_entry entry, int level)
{
    if (entry.hipas == HIPAS_TABLE)
        return entry.pa | DESCRIPTOR_TABLE_OR_PAGE;
    if (entry.hipas == HIPAS_ASSIGNED_NS)
        return entry.pa | entry.attributes | DESCRIPTOR_SHARED |
               (level == RTT_PAGE_LEVEL ? DESCRIPTOR_TABLE_OR_PAGE : DESCRIPTOR_BLOCK);
    if (entry.hipas == HIPAS_ASSIGNED && entry.ripas == RIPAS_RAM)
        return entry.pa | DESCRIPTOR_RAM |
               (level == RTT_PAGE_LEVEL ? DESCRIPTOR_TABLE_OR_PAGE : DESCRIPTOR_BLOCK);
    if (entry.ripas == RIPAS_DEV)
        return entry.pa | DESCRIPTOR_DEVICE |
               (level == RTT_PAGE_LEVEL ? DESCRIPTOR_TABLE_OR_PAGE : DESCRIPTOR_BLOCK);
    return entry.pa | (uint64_t)entry.hipas << INVALID_HIPAS_SHIFT |
           (uint64_t)entry.ripas << INVALID_RIPAS_SHIFT;
}

static struct rtt_entry decode(uint64_t descriptor, int level)
{
    struct rtt_entry entry = {.pa = descriptor & DESCRIPTOR_ADDRESS};
    if (!(descriptor & DESCRIPTOR_VALID)) {
        entry.hipas = (enum hipas)(descriptor >> INVALID_HIPAS_SHIFT & INVALID_FIELD_MASK);
        entry.ripas = (enum ripas)(descriptor >> INVALID_RIPAS_SHIFT & INVALID_FIELD_MASK);
    } else if (level < RTT_PAGE_LEVEL && (descriptor & DESCRIPTOR_TYPE) != DESCRIPTOR_BLOCK) {
        entry.hipas = HIPAS_TABLE;
    } else if (descriptor & DESCRIPTOR_NS) {
        entry.hipas = HIPAS_ASSIGNED_NS;
        entry.attributes = descriptor & UNPROTECTED_ATTRIBUTES;
    } else if (descriptor & DESCRIPTOR_NEVER_EXECUTE) {
        entry.hipas = HIPAS_ASSIGNED_DEV;
        entry.ripas = RIPAS_DEV;
    } else {
        entry.hipas = HIPAS_ASSIGNED;
        entry.ripas = RIPAS_RAM;
    }
    return entry;
}

/* Whether an entry owns a granule, and so keeps its table from being destroyed. */
static bool is_live(struct rtt_entry entry)
{
    return entry.hipas == HIPAS_ASSIGNED || entry.hipas == HIPAS_TABLE ||
           entry.hipas == HIPAS_ASSIGNED_DEV;
}

static bool maps_memory(struct rtt_entry entry)
{
    return entry.hipas == HIPAS_ASSIGNED || entry.hipas == HIPAS_ASSIGNED_NS ||
           entry.hipas == HIPAS_ASSIGNED_DEV;
}

/* Whether a Host that takes a Realm apart must stop here: unprotected mappings count too. */
static bool is_in_use(struct rtt_entry entry)
{
    return is_live(entry) || entry.hipas == HIPAS_ASSIGNED_NS;
}

uint64_t rtt_vttbr(const struct rtt_tree *tree)
{
    return (uint64_t)tree->vmid << 48 | tree->root_pa;
}

uint64_t rtt_vtcr(const struct rtt_tree *tree)
{
    uint64_t start_level_code = (uint64_t)(2 - tree->root_level) & 3;
    return VTCR_FIXED | start_level_code << 6 | (64 - tree->ipa_bits);
}

void rtt_fill_root(const struct rtt_tree *tree, struct granule *table)
{
    uint64_t *descriptors = granule_contents(table);
    uint64_t first = (granule_address(table) - tree->root_pa) / sizeof *descriptors;
    for (unsigned i = 0; i < RTT_ENTRIES; i++) {
        bool protected = rtt_is_protected(tree, (first + i) << rtt_level_shift(tree->root_level));
        struct rtt_entry entry = {.hipas = protected ? HIPAS_UNASSIGNED : HIPAS_UNASSIGNED_NS};
        descriptors[i] = encode(entry, tree->root_level);
    }
}

void rtt_fill_child(struct granule *table, int level, struct rtt_entry parent)
{
    uint64_t *descriptors = granule_contents(table);
    struct rtt_entry entry = parent;
    for (unsigned i = 0; i < RTT_ENTRIES; i++) {
        descriptors[i] = encode(entry, level);
        if (maps_memory(entry))
            entry.pa += rtt_entry_size(level);
    }
    table->references = is_live(parent) ? RTT_ENTRIES : 0;
    platform_barrier();
}

bool rtt_summarize(const struct granule *table, int level, struct rtt_entry *parent)
{
    const uint64_t *descriptors = granule_contents(table);
    struct rtt_entry entry = *parent = decode(descriptors[0], level);
    if (entry.hipas == HIPAS_TABLE)
        return false;
    if (maps_memory(entry) &&
        (level - 1 < RTT_FIRST_BLOCK_LEVEL || entry.pa % rtt_entry_size(level - 1) != 0))
        return false;

    for (unsigned i = 0; i < RTT_ENTRIES; i++) {
        if (descriptors[i] != encode(entry, level))
            return false;
        if (maps_memory(entry))
            entry.pa += rtt_entry_size(level);
    }
    return true;
}

static unsigned index_of(const struct rtt_cursor *cursor)
{
    return (cursor->ipa >> rtt_level_shift(cursor->level)) % RTT_ENTRIES;
}

static uint64_t *descriptor_at(const struct rtt_cursor *cursor)
{
    uint64_t *descriptors = granule_contents(cursor->table);
    return &descriptors[index_of(cursor)];
}

static uint64_t entry_start(uint64_t ipa, int level)
{
    return ipa - ipa % rtt_entry_size(level);
}

struct rtt_cursor rtt_lock_root(const struct rtt_tree *tree, uint64_t ipa)
{
    uint64_t root = (ipa >> rtt_level_shift(tree->root_level)) / RTT_ENTRIES;
    return (struct rtt_cursor){
        .table = granule_lock(rtt_root_address(tree, root), GRANULE_RTT),
        .level = tree->root_level,
        .ipa = entry_start(ipa, tree->root_level),
        .vmid = tree->vmid,
    };
}

void rtt_descend(struct rtt_cursor *cursor, uint64_t ipa, int level)
{
    while (cursor->level < level) {
        struct rtt_entry entry = rtt_read(cursor);
        if (entry.hipas != HIPAS_TABLE)
            return;
        struct granule *child = granule_lock(entry.pa, GRANULE_RTT);
        granule_unlock(cursor->table);
        cursor->table = child;
        cursor->level++;
        cursor->ipa = entry_start(ipa, cursor->level);
    }
}

struct rtt_cursor rtt_walk(const struct rtt_tree *tree, uint64_t ipa, int level)
{
    struct rtt_cursor cursor = rtt_lock_root(tree, ipa);
    rtt_descend(&cursor, ipa, level);
    return cursor;
}

bool rtt_advance(struct rtt_cursor *cursor)
{
    cursor->ipa += rtt_entry_size(cursor->level);
    return index_of(cursor) != 0;
}

struct rtt_entry rtt_read(const struct rtt_cursor *cursor)
{
    return decode(*descriptor_at(cursor), cursor->level);
}

void rtt_write(const struct rtt_cursor *cursor, struct rtt_entry entry)
{
    uint64_t *descriptor = descriptor_at(cursor);
    uint64_t old = *descriptor, new = encode(entry, cursor->level);
    if (new == old)
        return;

    /* Break before make. The whole range goes, since a table may have had pages under it. */
    if (old & DESCRIPTOR_VALID) {
        *descriptor = 0;
        platform_barrier();
        platform_invalidate_stage2(cursor->vmid, cursor->ipa, rtt_entry_size(cursor->level));
        version_invalidate_dma(cursor);
    }
    *descriptor = new;
    platform_barrier();

    if (is_live(entry))
        cursor->table->references++;
    if (is_live(decode(old, cursor->level)))
        cursor->table->references--;
}

uint64_t rtt_next_live(struct rtt_cursor cursor, uint64_t ipa)
{
    if (is_in_use(rtt_read(&cursor)))
        return ipa;
    const uint64_t *descriptors = granule_contents(cursor.table);
    while (rtt_advance(&cursor))
        if (is_in_use(decode(descriptors[index_of(&cursor)], cursor.level)))
            break;
    return cursor.ipa;
}
