/* PORTAL's calls, and the memory that the RMM shares with the System Realm. */
#ifndef PORTAL_INTERFACE_H
#define PORTAL_INTERFACE_H

#include "portal/soc.h"

/* The paper's Table 2 gives no numbers. These are in the range for a chip vendor's services. */
#define RMI_ATTACH_DEV 0xc2000150u
#define RMI_CREATE_Q 0xc2000151u
#define RSI_ATTACH_DEV 0xc2000190u
#define RSI_DEV_MNG 0xc2000191u
#define RSI_SET_PORTAL 0xc2000192u
#define SMC_SET_PORTAL 0xc20001b0u

/* What the paper describes or needs, without naming a call. */
#define RMI_DETACH_DEV 0xc2000152u
#define RMI_MAP_REQUEST 0xc2000153u
#define RSI_MAP_REQUEST 0xc2000193u
#define RSI_REGION_OWNER 0xc2000194u
#define SMC_CLEAR_PORTAL 0xc20001b1u

enum { DEV_MNG_ATTACH, DEV_MNG_DETACH, DEV_MNG_DONE };
enum { EXIT_ATTACH_DEV = 0x10 };

/* Added to the address in the two SMCs: the granule is the Host's otherwise, not a Realm's. */
enum { OF_THE_HOST = 1 };

/* The Host's place among the queues, in the stream table and in a device's record. */
enum { HOST_VMID = 0, VMID_COUNT = 1 << VMID_BITS, NO_VMID = VMID_COUNT };

/* At each entry, a Realm with a queue finds here a bit for each device that it should give up. */
enum { NOTICE_REGISTER = 8 };

/* The extensible measurement that holds the device log. */
enum { DEVICE_LOG_SLOT = 4 };

/*
 * What is on the chip appears in a Realm at the IPA that equals its physical address. The System
 * Realm also finds the queue of each VMID here. A Realm's own would be at the second address.
 */
#define QUEUES_IPA (CHIP_BASE + 0x100000)
#define OWN_QUEUE_IPA (CHIP_BASE + 0x5000)

enum { QUEUE_LENGTH = 2, REVERSE_MAP_LENGTH = 128 };

struct map_request {
    uint64_t page;
    uint64_t device;
};

/* A ring. The RMM advances `tail`, and the System Realm `head`. */
struct queue {
    struct map_request requests[QUEUE_LENGTH];
    _Atomic uint32_t head, tail;
};

/* A page that I/O page tables map for a VMID. Unused while `page` is zero. */
struct dma_page {
    uint64_t page;
    unsigned vmid;
    unsigned devices; /* a bit for each */
};

struct mailbox {
    /* Written by the RMM, which counts up `serial` to ask for a handover. */
    struct handover_notice {
        unsigned serial, holder, owner;
    } devices[DEVICE_COUNT];
    struct queue host_queue;

    /* Written by the System Realm. `reserved` is a page that it has agreed to map. */
    struct dma_page reserved;
    struct dma_page reverse_map[REVERSE_MAP_LENGTH];
};

_Static_assert(sizeof(struct mailbox) <= GRANULE_SIZE, "the mailbox fits its granule");

/* Whether a page is mapped or reserved for any VMID but `except`. */
static inline bool is_mapped_for_dma(const struct mailbox *mailbox, uint64_t page, unsigned except)
{
    for (unsigned i = 0; i < REVERSE_MAP_LENGTH; i++)
        if (mailbox->reverse_map[i].page == page && mailbox->reverse_map[i].vmid != except)
            return true;
    return mailbox->reserved.page == page && mailbox->reserved.vmid != except;
}

#endif
