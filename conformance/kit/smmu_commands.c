#include "smmu_commands.h"

#include <stdlib.h>
#include <string.h>

#include "bits.h"
#include "smmu.h"
#include "smmu_streams.h"
#include "smmu_tlb.h"

enum { QUEUE_STOPPED = 1 << 0, MSI_ABORTED = 1 << 4, REASON_SHIFT = 24 };
enum reason { NO_ERROR, ILLEGAL_COMMAND, FETCH_ABORTED };
enum { PAGE_SHIFT = 12, SMALL_GRANULE = 1, SIGNAL_BY_MSI = 1, LARGEST_SCALE = 39 };
enum { TLBI_EL1_STAGE1 = 0x10, TLBI_EL2 = 0x20, FORMS_OF_TLBI = 4 };

struct command {
    uint64_t low, high;
};

/* Invalidations take effect as late as they may, which is at the next CMD_SYNC. */
static struct command *waiting;
static size_t waiting_count, waiting_capacity;

static void postpone(struct command command)
{
    if (waiting_count == waiting_capacity) {
        waiting_capacity = 2 * waiting_capacity + 16;
        if (!(waiting = realloc(waiting, waiting_capacity * sizeof *waiting)))
            kit_panic("the kit has no memory for the SMMU's commands");
    }
    waiting[waiting_count++] = command;
}

/* False if nothing need go: the granule has another size, or the range starts within an entry. */
static bool narrow_to_addresses(struct invalidation *what, struct command command)
{
    const uint64_t granule = field(command.high, 10, 2), scale = field(command.low, 20, 6);
    what->ipa = address_from_bit(command.high, PAGE_SHIFT);
    what->leaves_only = command.high & 1;
    what->size = 1;
    if (!granule)
        return true;
    what->size = (field(command.low, 12, 5) + 1) << ((scale < LARGEST_SCALE ? scale : LARGEST_SCALE) + PAGE_SHIFT);
    what->level = (int)field(command.high, 8, 2);
    what->hinted = what->level;
    return granule == SMALL_GRANULE && !(what->hinted && what->ipa % level_size(what->level));
}

static void invalidate(struct command command)
{
    const uint64_t opcode = field(command.low, 0, 8), stream = command.low >> 32;
    struct invalidation what = {.vmid = (unsigned)field(command.low, 32, 16),
                                .every_vmid = opcode == KIT_SMMU_TLBI_NSNH_ALL,
                                .size = UINT64_MAX};
    if (opcode == KIT_SMMU_CFGI_STE)
        streams_forget(stream, 0);
    else if (opcode == KIT_SMMU_CFGI_STE_RANGE)
        streams_forget(stream, (unsigned)field(command.high, 0, 5) + 1);
    else if (opcode != KIT_SMMU_TLBI_S2_IPA || narrow_to_addresses(&what, command))
        smmu_tlb_invalidate(&what);
}

static bool is_raised(uint64_t error)
{
    return (smmu_registers.errors ^ smmu_registers.errors_seen) & error;
}

static void raise_error(uint64_t error)
{
    if (!is_raised(error))
        smmu_registers.errors ^= error;
}

static void synchronize(struct command command)
{
    for (size_t i = 0; i < waiting_count; i++)
        invalidate(waiting[i]);
    waiting_count = 0;

    const uint64_t pa = address_from_bit(command.high, 2);
    if (field(command.low, 12, 2) != SIGNAL_BY_MSI || !pa)
        return;
    const uint32_t data = (uint32_t)(command.low >> 32);
    void *word = smmu_memory(command.high >> 63 ? KIT_PAS_NS : KIT_PAS_REALM, pa, sizeof data);
    if (word)
        memcpy(word, &data, sizeof data);
    else
        raise_error(MSI_ABORTED);
}

static enum reason run(struct command command)
{
    const uint64_t opcode = field(command.low, 0, 8), family = opcode - opcode % FORMS_OF_TLBI;
    switch (opcode) {
    case KIT_SMMU_PREFETCH_CONFIG:
        streams_prefetch(command.low >> 32);
        return NO_ERROR;
    case KIT_SMMU_CFGI_STE:
    case KIT_SMMU_CFGI_STE_RANGE:
    case KIT_SMMU_TLBI_S12_VMALL:
    case KIT_SMMU_TLBI_S2_IPA:
    case KIT_SMMU_TLBI_NSNH_ALL:
        postpone(command);
        return NO_ERROR;
    case KIT_SMMU_SYNC:
        synchronize(command);
        return NO_ERROR;
    default: /* There is no stage 1, so its invalidations have nothing to drop. */
        return family == TLBI_EL1_STAGE1 || family == TLBI_EL2 ? NO_ERROR : ILLEGAL_COMMAND;
    }
}

void commands_consume(void)
{
    struct smmu_registers *const registers = &smmu_registers;
    if (!(registers->control & KIT_SMMU_ENABLE_COMMANDS) || is_raised(QUEUE_STOPPED))
        return;
    const unsigned asked = (unsigned)field(registers->queue, 0, 5);
    const unsigned bits = asked < SMMU_QUEUE_BITS ? asked : SMMU_QUEUE_BITS;
    const uint64_t base = address_from_bit(registers->queue, 5) & ~((sizeof(struct command) << bits) - 1);

    /* A position is an index, and above it a bit that flips at each wrap. */
    uint64_t position = field(registers->consumer, 0, bits + 1);
    enum reason reason = NO_ERROR;
    while (!reason && position != field(registers->producer, 0, bits + 1)) {
        const struct command *command =
            smmu_memory(KIT_PAS_REALM, base + sizeof *command * field(position, 0, bits), sizeof *command);
        reason = command ? run(*command) : FETCH_ABORTED;
        position = field(position + !reason, 0, bits + 1);
    }
    registers->consumer = position | (uint64_t)reason << REASON_SHIFT;
    if (reason)
        raise_error(QUEUE_STOPPED);
}
