#include "smmu.h"

#include "footprint.h"
#include "gpc.h"
#include "port.h"
#include "race.h"
#include "smmu_commands.h"

enum {
    HAS_STAGE2 = 1 << 0,
    HAS_64_BIT_TABLES = 2 << 2,
    IS_COHERENT = 1 << 4,
    HAS_MSI = 1 << 13,
    HAS_WIDE_VMID = 1 << 18,
    HAS_TWO_LEVELS = 1 << 27,
    QUEUE_BITS_SHIFT = 21,
    EVENT_QUEUE_BITS = 7 << 16,
    HAS_RANGES = 1 << 10,
    HAS_52_BIT_OUTPUT = 6,
    HAS_SMALL_GRANULES = 1 << 4,
    HAS_LPA2 = 1 << 7,
    MINOR_VERSION = 3,
};

struct smmu_registers smmu_registers;

void *smmu_memory(enum kit_pas pas, uint64_t pa, size_t size)
{
    footprint_map(pa, false);
    return gpc_access(pas, pa, size);
}

/* In a race, one name stands for the registers and both caches. */
static void note_use(bool changes)
{
    if (!port_devices())
        kit_panic("the firmware used the SMMU of a port that has no devices");
    footprint_note(&smmu_registers, 1, changes);
}

uint64_t kit_smmu_read(uint64_t offset)
{
    note_use(false);
    switch (offset) {
    case KIT_SMMU_IDR0:
        return HAS_STAGE2 | HAS_64_BIT_TABLES | IS_COHERENT | HAS_MSI | HAS_WIDE_VMID | HAS_TWO_LEVELS;
    case KIT_SMMU_IDR1:
        return SMMU_QUEUE_BITS << QUEUE_BITS_SHIFT | EVENT_QUEUE_BITS | port_devices()->stream_bits;
    case KIT_SMMU_IDR3:
        return HAS_RANGES;
    case KIT_SMMU_IDR5:
        return HAS_52_BIT_OUTPUT | HAS_SMALL_GRANULES | HAS_LPA2;
    case KIT_SMMU_AIDR:
        return MINOR_VERSION;
    case KIT_SMMU_R_IDR0:
        return HAS_MSI;
    case KIT_SMMU_R_CR0:
    case KIT_SMMU_R_CR0ACK:
        return smmu_registers.control;
    case KIT_SMMU_R_GERROR:
        return smmu_registers.errors;
    case KIT_SMMU_R_GERRORN:
        return smmu_registers.errors_seen;
    case KIT_SMMU_R_STRTAB_BASE:
        return smmu_registers.stream_table;
    case KIT_SMMU_R_STRTAB_BASE_CFG:
        return smmu_registers.stream_format;
    case KIT_SMMU_R_CMDQ_BASE:
        return smmu_registers.queue;
    case KIT_SMMU_R_CMDQ_PROD:
        return smmu_registers.producer;
    case KIT_SMMU_R_CMDQ_CONS:
        return smmu_registers.consumer;
    default:
        return 0;
    }
}

/* NULL if it cannot be written now. */
static uint64_t *writable(uint64_t offset)
{
    const bool translates = smmu_registers.control & KIT_SMMU_ENABLE;
    const bool consumes = smmu_registers.control & KIT_SMMU_ENABLE_COMMANDS;
    switch (offset) {
    case KIT_SMMU_R_CR0:
        return &smmu_registers.control;
    case KIT_SMMU_R_GERRORN:
        return &smmu_registers.errors_seen;
    case KIT_SMMU_R_STRTAB_BASE:
        return translates ? NULL : &smmu_registers.stream_table;
    case KIT_SMMU_R_STRTAB_BASE_CFG:
        return translates ? NULL : &smmu_registers.stream_format;
    case KIT_SMMU_R_CMDQ_BASE:
        return consumes ? NULL : &smmu_registers.queue;
    case KIT_SMMU_R_CMDQ_PROD:
        return &smmu_registers.producer;
    case KIT_SMMU_R_CMDQ_CONS:
        return consumes ? NULL : &smmu_registers.consumer;
    default:
        return NULL;
    }
}

void kit_smmu_write(uint64_t offset, uint64_t value)
{
    race_point();
    note_use(true);
    uint64_t *target = writable(offset);
    if (target)
        *target = value;
    commands_consume();
}
