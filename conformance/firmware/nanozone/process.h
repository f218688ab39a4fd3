/* The protected process's memory, as the Monitor and the process's own runtime agree on it. */
#ifndef NANOZONE_PROCESS_H
#define NANOZONE_PROCESS_H

#include "platform.h"

#define GIGABYTE (UINT64_C(1) << 30)

/* Each of these pages lies at its virtual address above MEMORY_BASE. */
#define CODE_VA UINT64_C(0x1000)
#define TABLE_VA UINT64_C(0x2000) /* not mapped */
#define VECTORS_VA UINT64_C(0x3000)
#define GCS_VA UINT64_C(0x4000)
#define RECORDS_VA UINT64_C(0x5000)
#define PIM_VA UINT64_C(0x6000)
#define HEAP_VA UINT64_C(0x7000) /* the first that the OS keeps */
#define PEER_VA UINT64_C(0x8000) /* another protected process's, and not mapped */
#define PHYSICAL(va) (MEMORY_BASE + (va))

/* One level-3 table translates the address space. Its second quarter is for further views. */
#define ADDRESS_SPACE_SIZE (512 * GRANULE_SIZE)
#define VIEW_SIZE (ADDRESS_SPACE_SIZE / 4)

#define IRQ_VECTOR 0x480
#define SHARED_STACK (HEAP_VA + 0x800)
#define GCS_SIZE 0x800

/* Threads, zones and domains are numbered from 1, and below these. */
enum { THREAD_LIMIT = 3, ZONE_LIMIT = 3, DOMAIN_LIMIT = 64 };
enum { ZONE_SLOTS = 4 * 7, PIM_SLOTS = 2 };

/* Linux's PIE indexes. */
enum {
    PI_READ_EXECUTE = 5,
    PI_READ_WRITE_EXECUTE = 7,
    PI_KERNEL_CODE = 8,
    PI_GCS = 11,
    PI_READ_WRITE = 15,
};

/* POR_EL0 with only index 0 open, and a nibble that opens another. */
#define OVERLAYS_CLOSED UINT64_C(7)
#define OVERLAY_OPEN UINT64_C(7)

/* The page at RECORDS_VA. `tiers` stands for a zone and a PIE index, and is 0 for none. */
struct records {
    /* The trampoline writes these. */
    struct thread_record {
        uint64_t tiers, inside;
    } threads[THREAD_LIMIT];
    /* The Monitor writes these. */
    struct domain_record {
        uint64_t tiers, overlay_index, address;
    } domains[DOMAIN_LIMIT];
};

#define THREAD_RECORD(thread, field)                                                               \
    (RECORDS_VA + (thread) * sizeof(struct thread_record) + offsetof(struct thread_record, field))
#define DOMAIN_RECORD(domain, field)                                                               \
    (RECORDS_VA + offsetof(struct records, domains) + (domain) * sizeof(struct domain_record) +    \
     offsetof(struct domain_record, field))

/* A slot of the pointer-integrity memory. Slot 0 begins with the next free one's address. */
struct backup {
    uint64_t function, type, variable, unused;
};

#define PIM_SIZE ((PIM_SLOTS + 1) * sizeof(struct backup))

/* The entry for the function that a thread starts in. */
static inline uint64_t gcs_top(uint64_t thread)
{
    return GCS_VA + thread * GCS_SIZE - 8;
}

#endif
