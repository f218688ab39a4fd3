#include "tlb.h"

#include <stdlib.h>

#include "controls.h"
#include "stage2.h"

enum { FORMS = 2, EVERY_CPU = (1 << KIT_CPUS) - 1 };

/* Each set of CPUs is kept for the entry of stage 2 alone, and for the combined one. */
static struct entry {
    struct translation translation;
    struct form {
        unsigned held;
        /* Those that have issued an invalidation of it, and have yet to complete that. */
        unsigned broadcasting, dropping;
        /* Those that have dropped it in their present call. */
        unsigned dropped;
    } forms[FORMS];
} *entries;
static size_t count, capacity;

static unsigned this_cpu(void)
{
    return 1u << kit_cpu();
}

static bool overlaps(const struct translation *entry, uint64_t ipa, uint64_t size)
{
    return ipa <= entry->ipa ? entry->ipa - ipa < size : ipa - entry->ipa < level_size(entry->level);
}

static unsigned holders(const struct entry *entry)
{
    return entry->forms[0].held | entry->forms[1].held;
}

bool tlb_find(unsigned vmid, uint64_t ipa, struct translation *found)
{
    bool any = false;
    for (struct entry *entry = entries; entry != entries + count; entry++) {
        const struct translation *held = &entry->translation;
        if (held->vmid != vmid || !overlaps(held, ipa, 1) || !(holders(entry) & this_cpu()))
            continue;
        if (!held->is_table) {
            entry->forms[1].held |= entry->forms[0].held;
            *found = *held;
            return true;
        }
        if (!any || held->level > found->level)
            *found = *held;
        any = true;
    }
    return any;
}

void tlb_add(struct translation translation)
{
    if (count == capacity) {
        capacity = 2 * capacity + 16;
        if (!(entries = realloc(entries, capacity * sizeof *entries)))
            kit_panic("the kit has no memory for the TLB");
    }
    entries[count++] = (struct entry){
        translation, {{.held = EVERY_CPU}, {.held = translation.is_table ? 0 : EVERY_CPU}}};
}

bool tlb_reaches(const struct invalidation *what, const struct translation *entry)
{
    if (!(what->every_vmid || entry->vmid == what->vmid) || !what->size ||
        !overlaps(entry, what->ipa, what->size))
        return false;
    if (entry->is_table)
        return !what->leaves_only && (!what->hinted || entry->level < what->level);
    return !what->hinted || entry->level == what->level;
}

static bool is_same(const struct translation *a, const struct translation *b)
{
    return a->level == b->level && a->descriptor == b->descriptor;
}

void tlb_invalidate(struct invalidation what)
{
    if (what.kinds & TLB_COMBINED)
        controls_note_invalidation(what.every_vmid, what.vmid, what.broadcast);
    for (size_t i = 0, before = count; i < before; i++) {
        struct entry *entry = &entries[i];
        if (!tlb_reaches(&what, &entry->translation))
            continue;
        /* A running Realm fills its TLB again at once, from its tables or from what is left. */
        const struct stage2_registers *running = stage2_running(entry->translation.vmid);
        const bool refills = running && entry->forms[0].held && !entry->forms[0].broadcasting;
        struct translation again = entry->translation;
        const bool refetched = refills && what.broadcast && stage2_refetch(*running, &again);
        if ((refetched && is_same(&again, &entry->translation)) ||
            (running && entry->forms[0].held && what.kinds == TLB_COMBINED))
            continue;
        for (struct form *form = entry->forms; form < entry->forms + FORMS; form++)
            if (what.kinds >> (form - entry->forms) & 1)
                *(what.broadcast ? &form->broadcasting : &form->dropping) |= this_cpu();
        if (refetched)
            tlb_add(again);
    }
}

static void forget_unheld(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (holders(&entries[i]))
            entries[kept++] = entries[i];
    count = kept;
}

void tlb_complete(bool broadcast_too)
{
    for (size_t i = 0; i < count; i++) {
        for (struct form *form = entries[i].forms; form < entries[i].forms + FORMS; form++) {
            form->dropped |= form->dropping & this_cpu();
            form->dropping &= ~this_cpu();
            if (broadcast_too && form->broadcasting & this_cpu())
                *form = (struct form){0};
        }
    }
    forget_unheld();
}

static void settle_dropped(bool counts)
{
    for (size_t i = 0; i < count; i++) {
        for (struct form *form = entries[i].forms; form < entries[i].forms + FORMS; form++) {
            form->held &= ~(counts ? form->dropped & this_cpu() : 0);
            form->dropped &= ~this_cpu();
        }
    }
}

void tlb_enter_realm(void)
{
    settle_dropped(true);
}

void tlb_return_to_host(void)
{
    settle_dropped(false);
}

void kit_stage2_invalidate(unsigned vmid, uint64_t ipa, uint64_t size)
{
    tlb_invalidate(
        (struct invalidation){.kinds = TLB_BOTH, .broadcast = true, .vmid = vmid, .ipa = ipa, .size = size});
    tlb_complete(true);
}
