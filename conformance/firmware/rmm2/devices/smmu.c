#include "rmm2/devices/smmu.h"

#include <string.h>

#include "rmm/version.h"
#include "rmm2/choices.h"

enum {
    REALM_PAGES = 0x20000,
    CONTROL = REALM_PAGES + 0x20,
    CONTROL_ACKNOWLEDGED = REALM_PAGES + 0x24,
    ERRORS = REALM_PAGES + 0x60,
    ERRORS_SEEN = REALM_PAGES + 0x64,
    STREAM_TABLE = REALM_PAGES + 0x80,
    STREAM_TABLE_FORMAT = REALM_PAGES + 0x88,
    QUEUE = REALM_PAGES + 0x90,
    QUEUE_PRODUCER = REALM_PAGES + 0x98,
    QUEUE_CONSUMER = REALM_PAGES + 0x9c,
};
enum { CONTROL_TRANSLATE = 1 << 0, CONTROL_COMMANDS = 1 << 3 };
enum { FORMAT_SPLIT_SHIFT = 6, FORMAT_TWO_LEVELS = 1 << 16 };

enum { QUEUE_BITS = 8, QUEUE_ENTRIES = 1 << QUEUE_BITS, COMMAND_WORDS = 2 };
enum opcode {
    FORGET_STREAM = 0x03,
    FORGET_STREAMS = 0x04,
    FORGET_VMID = 0x28,
    FORGET_PAGE = 0x2a,
    FORGET_TRANSLATIONS = 0x30,
    SYNCHRONIZE = 0x46,
};
enum { EVERY_STREAM = 31 };

enum { ENTRY_HEAD = 0, ENTRY_CONTROL = 2, ENTRY_ROOT = 3, STREAM_ENTRY_WORDS = 8 };
enum { HEAD_VALID = 1 << 0, HEAD_STAGE2_ONLY = 6 << 1 };
#define VTCR_FIELDS UINT64_C(0x7ffff)
#define HAS_64_BIT_TABLES (UINT64_C(1) << 51)

_Static_assert(SMMU_DONATION == 2 && SMMU_TABLES * sizeof(uint64_t) <= GRANULE_SIZE,
               "level 1 and the queue have a granule each");

static uint64_t level1_pa, queue_pa;
static unsigned producer; /* an index, and above it a bit that flips at each wrap */
static unsigned attached_streams[1 << VMID_BITS];

static uint64_t *words_at(uint64_t pa)
{
    return platform_map(PAS_REALM, pa);
}

static void enqueue(uint64_t first, uint64_t second)
{
    uint64_t *command = &words_at(queue_pa)[producer % QUEUE_ENTRIES * COMMAND_WORDS];
    command[0] = first;
    command[1] = second;
    producer = (producer + 1) % (2 * QUEUE_ENTRIES);
}

/* It waits for the command's effect, so the queue never fills. */
static void run(enum opcode opcode, uint64_t subject, uint64_t operand)
{
    enqueue(opcode | subject << 32, operand);
    enqueue(SYNCHRONIZE, 0);
    platform_barrier();
    platform_smmu_write(QUEUE_PRODUCER, producer);
    while (platform_smmu_read(QUEUE_CONSUMER) % (2 * QUEUE_ENTRIES) != producer)
        if (platform_smmu_read(ERRORS) != platform_smmu_read(ERRORS_SEEN))
            platform_panic("the SMMU refused a command");
}

static void set_control(uint64_t control)
{
    platform_smmu_write(CONTROL, control);
    while (platform_smmu_read(CONTROL_ACKNOWLEDGED) != control)
        continue;
}

void smmu_enable(uint64_t memory_pa)
{
    level1_pa = memory_pa;
    queue_pa = memory_pa + GRANULE_SIZE;
    producer = 0;
    memset(words_at(level1_pa), 0, GRANULE_SIZE);
    platform_smmu_write(STREAM_TABLE, level1_pa);
    platform_smmu_write(STREAM_TABLE_FORMAT,
                        SMMU_STREAM_BITS | SMMU_SPLIT << FORMAT_SPLIT_SHIFT | FORMAT_TWO_LEVELS);
    platform_smmu_write(QUEUE, queue_pa | QUEUE_BITS);
    platform_smmu_write(QUEUE_PRODUCER, producer);
    platform_smmu_write(QUEUE_CONSUMER, producer);
    set_control(CONTROL_COMMANDS);

    /* Its caches hold anything at reset. */
    run(FORGET_STREAMS, 0, EVERY_STREAM);
    run(FORGET_TRANSLATIONS, 0, 0);
    set_control(CONTROL_COMMANDS | CONTROL_TRANSLATE);
}

void smmu_disable(void)
{
    set_control(0);
}

static void write_link(uint64_t table, uint64_t link)
{
    words_at(level1_pa)[table] = link;
    run(FORGET_STREAMS, table * SMMU_TABLE_ENTRIES, SMMU_SPLIT - 1);
}

void smmu_link_table(uint64_t table, uint64_t pa)
{
    /* A Realm may have filled the granule with entries of its own making. */
    memset(words_at(pa), 0, GRANULE_SIZE);
    platform_barrier();
    write_link(table, pa | (SMMU_SPLIT + 1));
}

void smmu_unlink_table(uint64_t table)
{
    write_link(table, 0);
}

static uint64_t *entry_of(uint64_t stream_id)
{
    const uint64_t link = words_at(level1_pa)[stream_id / SMMU_TABLE_ENTRIES];
    return &words_at(link - link % GRANULE_SIZE)[stream_id % SMMU_TABLE_ENTRIES * STREAM_ENTRY_WORDS];
}

void smmu_attach(uint64_t stream_id, const struct rtt_tree *tree)
{
    attached_streams[tree->vmid]++;
    uint64_t *entry = entry_of(stream_id);
    entry[ENTRY_CONTROL] = tree->vmid | (rtt_vtcr(tree) & VTCR_FIELDS) << 32 | HAS_64_BIT_TABLES;
    entry[ENTRY_ROOT] = tree->root_pa;
    /* The SMMU may read an entry in parts, so those must be in place before it is valid. */
    run(FORGET_STREAM, stream_id, 0);
    entry[ENTRY_HEAD] = HEAD_VALID | HEAD_STAGE2_ONLY;
    run(FORGET_STREAM, stream_id, 0);
}

void smmu_detach(uint64_t stream_id, const struct rtt_tree *tree)
{
    uint64_t *entry = entry_of(stream_id);
    entry[ENTRY_HEAD] = 0;
    run(FORGET_STREAM, stream_id, 0);
    entry[ENTRY_CONTROL] = entry[ENTRY_ROOT] = 0;
    /* Once a Realm has no stream, the SMMU hears no more of changes to its tables. */
    run(FORGET_VMID, tree->vmid, 0);
    attached_streams[tree->vmid]--;
}

void version_invalidate_dma(const struct rtt_cursor *cursor)
{
    if (attached_streams[cursor->vmid] == 0)
        return;
    if (cursor->level == RTT_PAGE_LEVEL)
        run(FORGET_PAGE, cursor->vmid, cursor->ipa);
    else /* It may have had a table of pages under it. */
        run(FORGET_VMID, cursor->vmid, 0);
}
