/* The System Realm (4.4), which alone programs the SMMU. It does one short step at a time. */
#ifndef PORTAL_SYSTEM_REALM_H
#define PORTAL_SYSTEM_REALM_H

#include "portal/interface.h"
#include "rmm/measurement.h"

/* image.c. The image is one page, whose first word stands for the code of this folder. */
#define SYSTEM_IMAGE_IPA (CHIP_BASE + 0x6000)
#define SYSTEM_IMAGE_WORD UINT64_C(0x4d4554535953)

/* Of a Realm that is built as the vendor says. */
struct measurements system_realm_measurements(void);

/* mappings.c. Each is false if it refuses, or has nothing to do. */

/* A request that is refused leaves its queue. One that is not is the next to be mapped. */
bool system_check_request(unsigned vmid);
bool system_map_request(unsigned vmid);
/* The Host's commands. */
bool system_unmap(uint64_t page);
bool system_bypass(unsigned device);
/* The root of a device's I/O page table for a VMID, or zero. */
uint64_t system_io_table(unsigned vmid, unsigned device);

/* handover.c */

enum handover_step { STEP_NONE, STEP_BREAK, STEP_SYNC, STEP_RESET, STEP_SWITCH, STEP_DONE };

enum handover_step system_next_step(unsigned device);
/* Takes that step. False if the RMM refuses it. */
bool system_hand_over(unsigned device);

/* What it runs on. Addresses are IPAs, which its stage 2 translates. */

/* NULL on a fault. */
void *realm_memory(uint64_t ipa);
/* A fault is fatal. */
uint64_t realm_load(uint64_t ipa);
void realm_store(uint64_t ipa, uint64_t value);

struct rsi_reply {
    uint64_t status, value;
};
struct rsi_reply realm_call(uint32_t function, uint64_t x1, uint64_t x2);

static inline struct mailbox *system_mailbox(void)
{
    return realm_memory(MAILBOX_BASE);
}

static inline uint64_t stream_entry_at(unsigned device)
{
    return TABLES_BASE + 8 * device;
}

#endif
