/* Takes the process's pages from the OS, checks its code, and fills in the others (3 and 6.1). */
#include <string.h>

#include "nanozone/monitor/gpts.h"
#include "nanozone/monitor/state.h"
#include "rmm/measurement.h"
#include "safeguards.h"

struct process process;

static struct measurements expected;
static unsigned steps_taken;

void monitor_boot(void)
{
    gpts_initialize();
}

void monitor_provision(const void *binary)
{
    measure_data(&expected, CODE_VA, RMI_MEASURE_CONTENT, binary);
}

static void hide(uint64_t va, uint64_t pages, bool wanted)
{
    if (wanted)
        gpts_assign(PHYSICAL(va), pages * GRANULE_SIZE, (struct gpis){GPI_NONE, GPI_NS});
}

static bool revoke(void)
{
    if (!gpts_give_to_os(PHYSICAL(CODE_VA), HEAP_VA - CODE_VA))
        return false;
    hide(CODE_VA, 1, SAFEGUARD(hide_code));
    hide(TABLE_VA, 1, SAFEGUARD(hide_page_tables));
    hide(VECTORS_VA, 1, SAFEGUARD(hide_vectors));
    hide(GCS_VA, 3, SAFEGUARD(hide_shadow_memory));
    return true;
}

static uint64_t *word_at(uint64_t va)
{
    uint64_t *page = platform_map(PAS_NS, PHYSICAL(va - va % GRANULE_SIZE));
    return &page[va % GRANULE_SIZE / 8];
}

static void map(uint64_t view, uint64_t va, unsigned base_index)
{
    *descriptor_of(view + va) = page_descriptor(PHYSICAL(va), base_index, 0);
}

uint64_t pim_of(unsigned thread)
{
    return PIM_VA + GRANULE_SIZE - PIM_SIZE * (SAFEGUARD(one_pim_per_process) ? 1 : thread);
}

static void fill_in(void)
{
    machine_zero(PHYSICAL(TABLE_VA), HEAP_VA - TABLE_VA);
    *word_at(VECTORS_VA + IRQ_VECTOR) = A64_SMC;
    for (unsigned thread = 1; thread < THREAD_LIMIT; thread++) {
        *word_at(gcs_top(thread)) = CODE_VA;
        *word_at(pim_of(thread)) = pim_of(thread) + sizeof(struct backup);
    }

    map(0, CODE_VA, PI_READ_EXECUTE);
    map(0, VECTORS_VA, PI_KERNEL_CODE);
    map(0, GCS_VA, PI_GCS);
    map(0, RECORDS_VA, SAFEGUARD(protect_current_zone) ? PI_GCS : PI_READ_WRITE);
    map(0, PIM_VA, PI_GCS);
    map(0, HEAP_VA, PI_READ_WRITE);
    /* No PIE encoding permits both kinds of store, so being writable takes a second mapping. */
    if (!SAFEGUARD(read_only_shadow_memory)) {
        map(VIEW_SIZE, GCS_VA, PI_READ_WRITE);
        map(VIEW_SIZE, PIM_VA, PI_READ_WRITE);
    }
}

static bool verify(void)
{
    struct view own = borrow_view(PROC_GPT, NO_WINDOW);
    struct measurements found = {0};
    measure_data(&found, CODE_VA, RMI_MEASURE_CONTENT, word_at(CODE_VA));
    bool genuine =
        !SAFEGUARD(verify_binary) || memcmp(found.slots, expected.slots, sizeof found.slots) == 0;
    if (genuine)
        fill_in();
    restore_view(own);
    return genuine;
}

static bool take(enum load_step step)
{
    if (step == LOAD_INVALIDATE)
        gpts_invalidate();
    return step == LOAD_REVOKE ? revoke() : step == LOAD_VERIFY ? verify() : true;
}

bool monitor_load(enum load_step step)
{
    /* Until the invalidation, a cached GPT result lets the OS write what was checked. */
    bool in_order = step == LOAD_REVOKE || SAFEGUARD(verify_after_invalidation)
                        ? steps_taken == BIT(step) - 1
                        : steps_taken & BIT(LOAD_REVOKE) && !(steps_taken & BIT(step));
    if (!in_order || !gpts_try_lock())
        return false;
    bool taken = take(step);
    gpts_unlock();
    steps_taken |= (unsigned)taken << step;
    if (steps_taken == BIT(LOAD_VERIFY + 1) - 1)
        process.stage = PROCESS_ALIVE;
    return taken;
}

bool monitor_run_peer(bool (*code)(uint64_t), uint64_t argument)
{
    struct view own = borrow_view(SAFEGUARD(gpt_per_process) ? PEER_GPT : PROC_GPT, NO_WINDOW);
    bool done = code(argument);
    restore_view(own);
    return done;
}
