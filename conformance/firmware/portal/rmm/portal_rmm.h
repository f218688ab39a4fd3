/*
 * PORTAL's part of the RMM. One lock, taken before any granule's, guards all of its records. The
 * Host's calls hold it too, but for REC_ENTER, so no Realm or table changes under a function here.
 */
#ifndef PORTAL_RMM_H
#define PORTAL_RMM_H

#include "portal/interface.h"
#include "rmm/rec.h"

/* dispatch.c: in place of rmm_handle_call. */
void portal_handle_call(uint64_t x[GENERAL_REGISTERS]);

/* tenants.c: what PORTAL keeps of each Realm, by its VMID. */

struct tenant {
    struct granule *rd; /* NULL if no Realm has the VMID */
    struct rtt_tree tree;
    bool has_queue;
    /* It outlives the Realm while it holds requests, since the System Realm may be at one. */
    uint64_t queue_pa;
    /* The registers that it has asked the Host for, until it is next entered. */
    uint64_t wanted;
};

/* NULL until one has the SMMU. */
extern const struct tenant *system_realm;

/* These give NULL if there is no such Realm. */
struct tenant *tenant_with(unsigned vmid);
struct tenant *tenant_at(uint64_t rd_pa);

void tenant_add(uint64_t rd_pa);
void tenant_remove(struct tenant *tenant);

struct mailbox *mailbox(void);
/* Whether a granule that a Realm maps is a queue or the mailbox, and so not its own memory. */
bool is_channel(uint64_t pa);

bool rmi_create_q(uint64_t rd_pa, uint64_t queue_pa);
/* `tenant` is NULL for the Host. */
bool can_request_mapping(const struct tenant *tenant, uint64_t device_base);
bool request_mapping(const struct tenant *tenant, uint64_t device_base, uint64_t page);

/* stage2.c: pages in a Realm's protected half. */

/* An entry of HIPAS_TABLE if the IPA is not that of a protected page with an entry of its own. */
struct rtt_entry stage2_entry(const struct tenant *tenant, uint64_t ipa);
bool stage2_is_free(const struct tenant *tenant, uint64_t ipa, uint64_t size);
/* The rest take a page that has an entry. These two are for a granule of the Realm world. */
void stage2_map_channel(const struct tenant *tenant, uint64_t ipa, uint64_t pa);
void stage2_unmap(const struct tenant *tenant, uint64_t ipa);
/* The stock RMM does not count a Non-secure entry as live. One that `pins` keeps its table. */
void stage2_map_region(const struct tenant *tenant, uint64_t ipa, uint64_t pa, bool pins);
void stage2_unmap_region(const struct tenant *tenant, uint64_t ipa, bool pinned, bool invalidates);
/* Whether any Realm has the granule in its unprotected half. */
bool stage2_is_shared(uint64_t pa);

/* regions.c */

enum region_kind { REGION_MEMORY, REGION_DEVICE, REGION_SMMU, REGION_TABLES };

struct region {
    uint64_t pa; /* zero if the record is unused */
    enum region_kind kind;
    unsigned vmid; /* NO_VMID for a device, whose own record says whose it is */
    uint64_t ipa;
};

/* Any region among these addresses, or NULL. */
struct region *region_within(uint64_t pa, uint64_t size);
bool regions_have_room(size_t count);
bool may_become_region(uint64_t pa);
/* False if the monitor refuses. */
bool region_make(struct region region);
void region_unmake(struct region *region);

bool rsi_set_portal(const struct tenant *tenant, uint64_t ipa, uint64_t device_base, uint64_t *pa);
/* RMI_DATA_DESTROY of a region. */
bool region_release(const struct tenant *tenant, struct region *region);

/* smmu.c */

bool is_vendors_system_realm(const struct tenant *tenant);
bool smmu_attach(const struct tenant *tenant, uint64_t pa);

/* devices.c */

bool rsi_attach_dev(struct tenant *tenant, uint64_t base);
bool rmi_attach_dev(uint64_t rd_pa, uint64_t pa);
bool rmi_detach_dev(uint64_t base);
/* Returns the status. */
uint64_t rsi_dev_mng(const struct tenant *tenant, uint64_t base, uint64_t command);
/* A bit for each device that the Realm has and another has asked for. */
uint64_t devices_wanted_from(const struct tenant *tenant);
bool devices_name(const struct tenant *tenant);

#endif
