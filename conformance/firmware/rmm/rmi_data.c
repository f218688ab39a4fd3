/* The command that gives a Realm one page of memory. */
#include <string.h>

#include "rmm/realm.h"
#include "rmm/rmi.h"
#include "rmm/version.h"

static uint64_t assign_page(const struct rtt_cursor *leaf, struct granule *data,
                            const void *contents)
{
    struct rtt_entry entry = rtt_read(leaf);
    if (leaf->level != RTT_PAGE_LEVEL || entry.hipas != HIPAS_UNASSIGNED) /* rtt_walk, rtte_state */
        return rmi_error_rtt(leaf->level);
    uint64_t status = version_admit(leaf, 1);
    if (status != RMI_SUCCESS)
        return status;

    /* Without contents the RIPAS stays, or the Host could pass off a blank page as the old one. */
    if (contents) {
        memcpy(granule_contents(data), contents, GRANULE_SIZE);
        platform_barrier();
        entry.ripas = RIPAS_RAM;
    }
    data->state = GRANULE_DATA;
    entry.hipas = HIPAS_ASSIGNED;
    entry.pa = granule_address(data);
    rtt_write(leaf, entry);
    return RMI_SUCCESS;
}

/* The RD stays locked, which holds off activation. */
uint64_t rmi_data_add(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa, const void *contents,
                      uint64_t flags)
{
    struct claim claims[] = {{.pa = rd_pa, .state = GRANULE_RD},
                             {.pa = data_pa, .state = GRANULE_DELEGATED}};
    if (!granule_claim_all(claims, 2))
        return RMI_ERROR_INPUT;

    struct realm *realm = realm_of(claims[0].granule);
    uint64_t status;
    if (contents && realm->state != REALM_NEW) { /* realm_state */
        status = RMI_ERROR_REALM;
    } else if (!rtt_is_protected_page(&realm->tree, ipa)) { /* ipa_align, ipa_bound */
        status = RMI_ERROR_INPUT;
    } else {
        struct rtt_cursor leaf = rtt_walk(&realm->tree, ipa, RTT_PAGE_LEVEL);
        status = assign_page(&leaf, claims[1].granule, contents);
        if (contents && status == RMI_SUCCESS)
            measure_data(&realm->measurements, ipa, flags, contents);
        granule_unlock(leaf.table);
    }
    granule_unlock_all(claims, 2);
    return status;
}
