/* What PORTAL's firmware knows of the system on a chip, beyond platform.h. */
#ifndef PORTAL_SOC_H
#define PORTAL_SOC_H

#include "platform.h"

/* Registers and on-chip memory follow delegable memory, at addresses that never change. */
#define CHIP_BASE (MEMORY_BASE + MEMORY_SIZE)
#define CHIP_SIZE UINT64_C(0x300000)

#define DEVICES_BASE CHIP_BASE /* a granule each */
#define SMMU_BASE (CHIP_BASE + 0x2000)
#define DEVICE_GPC_BASE (CHIP_BASE + 0x3000)
#define MAILBOX_BASE (CHIP_BASE + 0x4000)
#define TABLES_BASE (CHIP_BASE + 0x40000) /* where the SMMU looks for its stream table */
#define TABLES_SIZE UINT64_C(0x40000)
#define GPTS_BASE (CHIP_BASE + 0x200000)
#define GPT_SIZE UINT64_C(0x40000)

/* A device's number is also that of its stream. */
enum { DEVICE_COUNT = 2 };

static inline uint64_t device_base(unsigned device)
{
    return DEVICES_BASE + device * GRANULE_SIZE;
}

/* False unless `base` is where a device's registers start. */
static inline bool device_at(uint64_t base, unsigned *device)
{
    *device = (unsigned)((base - DEVICES_BASE) / GRANULE_SIZE);
    return *device < DEVICE_COUNT && base == device_base(*device);
}

/* A device's registers. A job is an address and one of two operations on the data register. */
enum { DEVICE_DATA = 0x0, DEVICE_JOB = 0x8 };
enum { JOB_LOAD = 1, JOB_STORE = 2, JOB_OPERATION = 7 };

/* The SMMU's registers. All but the first are commands, complete when the store is. */
enum {
    SMMU_CONTROL = 0x0,
    SMMU_INVALIDATE_STREAM = 0x10, /* takes a stream */
    SMMU_INVALIDATE_PAGE = 0x18,   /* takes an address, and awaits the transactions to it */
    SMMU_INVALIDATE_ALL = 0x20,
    SMMU_SYNC = 0x28,         /* takes a stream, and awaits its transaction */
    SMMU_RESET_DEVICE = 0x30, /* takes a stream */
};

/* In SMMU_CONTROL for all streams, or in an entry of the stream table for one. */
#define STREAM_BYPASS UINT64_C(4)
/* The rest of an entry. One that is zero translates nothing, on behalf of VMID 0. */
#define STREAM_BLOCKED UINT64_C(8)
#define IO_ADDRESS UINT64_C(0x0000fffffffff000)
enum { STREAM_VMID_SHIFT = 48 };

/* An I/O page table has two levels, and covers the gigabyte of delegable memory. */
#define IO_VALID UINT64_C(3)
enum { IO_ENTRIES = 512, IO_ROOT_SHIFT = 21, IO_LEAF_SHIFT = 12 };

static inline bool io_table_covers(uint64_t address)
{
    return address - MEMORY_BASE < (uint64_t)IO_ENTRIES << IO_ROOT_SHIFT;
}

static inline uint64_t io_entry_at(uint64_t table, uint64_t address, unsigned shift)
{
    return (table & IO_ADDRESS) + 8 * ((address >> shift) % IO_ENTRIES);
}

/* The register at DEVICE_GPC_BASE. */
enum { DEVICE_GPC_ENABLED = 1, SECURE_STREAMS_LOCKED = 2 };

/* What checks a GPT besides the cores: the SMMU, and a device that is not behind it. */
enum checker { CHECKER_SMMU, CHECKER_OTHER_DEVICE, CHECKERS };

void platform_load_device_gpt(enum checker checker, uint64_t gptbr);
/* platform_invalidate_gpt reaches only the cores. This awaits the transactions to the granule. */
void platform_invalidate_device_gpt(uint64_t pa);
/* Drops all GPT entries that the running core has cached. */
void platform_invalidate_local_gpt(void);

/* A store that the SMMU may act on. A fault is fatal. */
void platform_store(enum pas pas, uint64_t pa, uint64_t value);

#endif
