/* Commands that create and destroy a Realm. */
#include "rmm/realm.h"
#include "rmm/rmi.h"

static atomic_bool vmid_taken[1 << VMID_BITS];

static bool vmid_reserve(unsigned vmid)
{
    return vmid < 1u << VMID_BITS && !atomic_exchange(&vmid_taken[vmid], true);
}

static void vmid_release(unsigned vmid)
{
    vmid_taken[vmid] = false;
}

uint64_t rmi_realm_create(uint64_t rd_pa, uint64_t params_pa)
{
    uint64_t params[REALM_PARAMS_WORDS];
    struct rtt_tree tree;
    if (!read_host_buffer(params_pa, params, sizeof params) || !realm_parse(params, &tree))
        return RMI_ERROR_INPUT;
    tree.vmid = (uint16_t)params[REALM_PARAMS_VMID];
    if (!vmid_reserve(tree.vmid)) /* vmid_valid */
        return RMI_ERROR_INPUT;

    struct claim claims[1 + RTT_MAX_ROOTS] = {{.pa = rd_pa, .state = GRANULE_DELEGATED}};
    struct claim *roots = &claims[1];
    for (unsigned i = 0; i < tree.root_count; i++) {
        roots[i].pa = rtt_root_address(&tree, i);
        roots[i].state = GRANULE_DELEGATED;
    }
    if (!granule_claim_all(claims, 1 + tree.root_count)) { /* alias, rd_*, rtt_state */
        vmid_release(tree.vmid);
        return RMI_ERROR_INPUT;
    }

    struct granule *rd = claims[0].granule;
    realm_initialize(rd, &tree, params);
    measure_realm(&realm_of(rd)->measurements, params);
    granule_unlock_all(claims, 1 + tree.root_count);
    return RMI_SUCCESS;
}

uint64_t rmi_realm_destroy(uint64_t rd_pa)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;

    const struct rtt_tree tree = realm_of(rd)->tree;
    struct granule *roots[RTT_MAX_ROOTS];
    bool live = rd->references != 0;
    for (unsigned i = 0; i < tree.root_count; i++) {
        roots[i] = granule_lock(rtt_root_address(&tree, i), GRANULE_RTT);
        live |= roots[i]->references != 0;
    }
    if (live) { /* realm_live */
        for (unsigned i = 0; i < tree.root_count; i++)
            granule_unlock(roots[i]);
        granule_unlock(rd);
        return RMI_ERROR_REALM;
    }

    /* The VMID's next owner must find nothing of this Realm in a TLB. */
    platform_invalidate_stage2(tree.vmid, 0, rtt_ipa_size(&tree));
    vmid_release(tree.vmid);
    for (unsigned i = 0; i < tree.root_count; i++)
        granule_retire(roots[i]);
    granule_retire(rd);
    return RMI_SUCCESS;
}
