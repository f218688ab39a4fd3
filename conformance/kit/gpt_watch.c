#include "gpt_watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "footprint.h"
#include "gpc.h"
#include "log.h"
#include "race.h"
#include "supervisor.h"

enum {
    CHUNK_ENTRIES = 256, /* compared at once, since nearly all of a table is unchanged */
    TABLE_BYTES = 8 * GPC_LEVEL1_ENTRIES,
    STEP_LIMIT = 10000, /* stops an endless loop of steps before it floods the log */
};

/* A level-0 entry as it was last seen. */
static struct shadow {
    uint64_t *table;
    enum gpi gpi;
} *shadows;
static size_t shadow_count;

/* Of a large address space, nearly all level-0 entries are blocks that never change. */
static struct stretch {
    uint64_t descriptors[CHUNK_ENTRIES];
    uint64_t gpccr;
    bool only_blocks;
} *stretches;

static bool in_call;
static unsigned steps;

/* Adjacent granules that changed to the same GPI, and are not logged yet. */
static struct {
    uint64_t pa, size;
    enum gpi gpi;
} change;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        kit_panic("the kit has no memory for a copy of the GPT");
    return memory;
}

static void log_range_event(const char *name, uint64_t pa, uint64_t size)
{
    log_cpu_event(name, kit_cpu());
    log_word("pa", pa);
    log_word("size", size);
}

static void log_change(void)
{
    static const char *const names[] = {
        [GPI_NONE] = "none", [GPI_SECURE] = "secure", [GPI_NS] = "ns",
        [GPI_ROOT] = "root", [GPI_REALM] = "realm",   [GPI_ANY] = "any",
    };
    if (change.size == 0)
        return;
    log_range_event("gpt_write", change.pa, change.size);
    log_text("gpi", names[change.gpi]);
    log_end();
    change.size = 0;
}

static void note_changes(uint64_t pa, uint64_t before, uint64_t after)
{
    const uint64_t granule_size = UINT64_C(1) << GPC_GRANULE_SHIFT;
    for (unsigned granule = 0; granule < GPC_GRANULES_PER_ENTRY; granule++, pa += granule_size) {
        enum gpi gpi = gpc_select(after, granule);
        if (gpi == gpc_select(before, granule))
            continue;
        if (pa != change.pa + change.size || gpi != change.gpi) {
            log_change();
            change.pa = pa;
            change.gpi = gpi;
        }
        change.size += granule_size;
    }
}

static void compare_entries(uint64_t base, const struct shadow *shadow, struct gpc_region now,
                            size_t first, size_t count)
{
    if (!in_call)
        return;
    const struct gpc_region then = {.table = shadow->table, .gpi = shadow->gpi};
    for (size_t i = first; i < first + count; i++) {
        if (then.table && now.table && then.table[i] == now.table[i])
            continue;
        uint64_t before = gpc_gpis(then, i), after = gpc_gpis(now, i);
        if (before != after)
            note_changes(base + (i << GPC_LEVEL1_SHIFT), before, after);
    }
}

static void update_region(uint64_t base, struct shadow *shadow, struct gpc_region now)
{
    if (shadow->table && now.table) {
        for (size_t first = 0; first < GPC_LEVEL1_ENTRIES; first += CHUNK_ENTRIES) {
            if (memcmp(shadow->table + first, now.table + first, 8 * CHUNK_ENTRIES) == 0)
                continue;
            compare_entries(base, shadow, now, first, CHUNK_ENTRIES);
            memcpy(shadow->table + first, now.table + first, 8 * CHUNK_ENTRIES);
        }
    } else if (shadow->table || now.table || shadow->gpi != now.gpi) {
        compare_entries(base, shadow, now, 0, GPC_LEVEL1_ENTRIES);
        free(shadow->table);
        shadow->table = now.table ? memcpy(allocate(1, TABLE_BYTES), now.table, TABLE_BYTES) : NULL;
        shadow->gpi = now.gpi;
    }
}

static void update_stretch(struct stretch *stretch, size_t first, size_t count)
{
    const uint64_t *now = gpc_level0(first, count);
    if (now && stretch->only_blocks && stretch->gpccr == kit_gpc.gpccr &&
        memcmp(stretch->descriptors, now, 8 * count) == 0)
        return;
    stretch->gpccr = kit_gpc.gpccr;
    stretch->only_blocks = now != NULL;
    if (now)
        memcpy(stretch->descriptors, now, 8 * count);
    for (uint64_t i = first; i < first + count; i++) {
        update_region(i << GPC_LEVEL0_SHIFT, &shadows[i], gpc_region(i));
        stretch->only_blocks &= !shadows[i].table;
    }
}

/* Brings the shadow copy up to date; inside a call, logs what that changes. */
static void update_shadows(void)
{
    const size_t count = shadow_count < CHUNK_ENTRIES ? shadow_count : CHUNK_ENTRIES;
    for (size_t first = 0; first < shadow_count; first += count)
        update_stretch(&stretches[first / count], first, count);
    log_change();
}

void gpt_watch_start(void)
{
    shadow_count = gpc_protected_size() >> GPC_LEVEL0_SHIFT;
    shadows = allocate(shadow_count, sizeof *shadows);
    stretches = allocate(shadow_count / CHUNK_ENTRIES + 1, sizeof *stretches);
    update_shadows();
}

void gpt_watch_begin_call(void)
{
    update_shadows(); /* What RMI calls changed meanwhile is not this call's doing. */
    in_call = true;
    steps = 0;
}

void gpt_watch_end_call(void)
{
    update_shadows();
    in_call = false;
}

/* Logs the writes that came before a step. False if steps are not being logged. */
static bool begin_step(void)
{
    if (!in_call)
        return false;
    if (++steps > STEP_LIMIT) {
        fprintf(stderr, "target: CPU %u took over %d steps in one call\n", kit_cpu(), STEP_LIMIT);
        worker_exit(OUTCOME_HANG);
    }
    update_shadows();
    return true;
}

void kit_gpt_lock(volatile uint8_t *lock, uint8_t mask)
{
    bool logged = begin_step();
    kit_lock(lock, mask);
    race_exclude(); /* An `el3_call` is one step, and so must never find the lock held. */
    if (logged) {
        log_cpu_event("gpt_lock", kit_cpu());
        log_end();
    }
}

void kit_gpt_unlock(volatile uint8_t *lock, uint8_t mask)
{
    if (begin_step()) {
        log_cpu_event("gpt_unlock", kit_cpu());
        log_end();
    }
    race_admit();
    kit_unlock(lock, mask);
}

void kit_barrier(void)
{
    begin_step();
}

void kit_gpt_invalidate(uint64_t pa, uint64_t size)
{
    footprint_note_protection(pa, size);
    if (begin_step()) {
        log_range_event("gpt_tlbi", pa, size);
        log_end();
    }
}

void kit_gpt_invalidate_all(void)
{
    kit_gpt_invalidate(0, gpc_protected_size());
}

void kit_flush(enum kit_pas pas, uint64_t pa, uint64_t size)
{
    if (begin_step()) {
        log_range_event("flush", pa, size);
        log_text("pas", pas_name(pas));
        log_end();
    }
}
