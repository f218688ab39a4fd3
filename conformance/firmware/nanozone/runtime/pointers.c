/* Function pointers and their backups in the pointer-integrity memory (4.2 and Figure 9). */
#include "nanozone/runtime/runtime.h"
#include "safeguards.h"

#define POINTER_MASK (BIT(48) - 1)
#define FIELD(slot, name) ((slot) + offsetof(struct backup, name))

/* A slot's index is in bits 48 to 54 and 56 to 63, since bit 55 chooses the translation table. */
static uint64_t tagged(uint64_t function, uint64_t index)
{
    return (function & POINTER_MASK) | (index & 0x7f) << 48 | index >> 7 << 56;
}

static uint64_t index_in(uint64_t pointer)
{
    return (pointer >> 48 & 0x7f) | pointer >> 56 << 7;
}

bool reserve_slot(uint64_t *slot)
{
    uint64_t base = machine_read(TPIDRRO_EL0);
    if (!user_load(base, slot) || *slot - base >= PIM_SIZE)
        return false;
    return !SAFEGUARD(reserve_slot_atomically) ||
           user_gcs_store(base, *slot + sizeof(struct backup));
}

static bool revoke_backups_of(uint64_t variable, uint64_t base)
{
    uint64_t slot = base + sizeof(struct backup), owner;
    for (; slot < base + PIM_SIZE; slot += sizeof(struct backup))
        if (!user_load(FIELD(slot, variable), &owner) ||
            (owner == variable && !user_gcs_store(FIELD(slot, function), 0)))
            return false;
    return true;
}

bool back_up_pointer(uint64_t slot, uint64_t variable, uint64_t function, uint64_t type)
{
    uint64_t base = machine_read(TPIDRRO_EL0), next = slot + sizeof(struct backup);
    /* As the figure has it, step 4 leaves the next slot's address where step 5 expects this. */
    uint64_t published = SAFEGUARD(keep_function_address) ? function : next;
    return (!SAFEGUARD(revoke_old_backup) || revoke_backups_of(variable, base)) &&
           user_gcs_store(FIELD(slot, type), type) &&
           user_gcs_store(FIELD(slot, variable), variable) &&
           user_gcs_store(FIELD(slot, function), function) &&
           (SAFEGUARD(reserve_slot_atomically) || user_gcs_store(base, next)) &&
           user_store(variable, tagged(published, (slot - base) / sizeof(struct backup)));
}

static bool holds(uint64_t va, uint64_t expected)
{
    uint64_t found;
    return user_load(va, &found) && found == expected;
}

bool check_call(uint64_t variable, uint64_t type, uint64_t *function)
{
    uint64_t pointer;
    if (!user_load(variable, &pointer))
        return false;
    *function = pointer & POINTER_MASK;
    if (!SAFEGUARD(check_function_pointers))
        return true;

    uint64_t slot = machine_read(TPIDRRO_EL0) + index_in(pointer) * sizeof(struct backup);
    return (!SAFEGUARD(check_pim_bounds) || index_in(pointer) <= PIM_SLOTS) &&
           holds(FIELD(slot, function), *function) &&
           (!SAFEGUARD(check_pointer_type) || holds(FIELD(slot, type), type)) &&
           (!SAFEGUARD(bind_backup_to_variable) || holds(FIELD(slot, variable), variable));
}
