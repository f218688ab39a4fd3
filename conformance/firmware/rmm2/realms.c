/* Commands that create, terminate and destroy a Realm. */
#include "rmm2/realms.h"

#include "rmm/rec.h"
#include "rmm2/commands.h"

static bool vmid_taken[1 << VMID_BITS];
static unsigned private_mecs_taken;
static uint64_t realms_created;

/* params_valid, params_supp, ats_plane: what 2.0 asks beyond `realm_parse`. */
static bool asks_for_nothing_absent(const uint64_t *params)
{
    return !(params[REALM_PARAMS_FLAGS] & (REALM_FLAG_RESERVED_LFA | REALM_FLAG_RESERVED_MEC)) &&
           !(params[REALM_PARAMS_FLAGS1] & (REALM_FLAG1_INDIRECT_S2AP | REALM_FLAG1_ATS)) &&
           (uint8_t)params[REALM_PARAMS_SVE_VL] == 0 &&
           (uint8_t)params[REALM_PARAMS_PMU_NUM_CTRS] <= MAX_PMU_COUNTERS &&
           params[REALM_PARAMS_NUM_AUX_PLANES] == 0 && params[REALM_PARAMS_ATS_PLANE] == 0;
}

static bool find_vmid(unsigned *vmid)
{
    for (*vmid = 0; *vmid < 1u << VMID_BITS; ++*vmid)
        if (!vmid_taken[*vmid])
            return true;
    return false;
}

static uint64_t mark_roots(const struct rtt_tree *tree, enum granule_state state)
{
    uint64_t status = RMI_SUCCESS;
    for (unsigned i = 0; i < tree->root_count && status == RMI_SUCCESS; i++)
        status = mark_granule(rtt_root_address(tree, i), state);
    return status;
}

uint64_t rmi2_realm_create(uint64_t rd_pa, uint64_t params_pa)
{
    if (!platform_token_is_valid()) /* pat_valid */
        return RMI_ERROR_GLOBAL;
    uint64_t status = mark_granule(rd_pa, GRANULE_DELEGATED);
    if (status != RMI_SUCCESS)
        return status;
    const uint64_t *params = operation_input(params_pa);
    struct rtt_tree tree;
    if (!params || !realm_parse(params, &tree) || !asks_for_nothing_absent(params))
        return RMI_ERROR_INPUT;
    status = mark_roots(&tree, GRANULE_DELEGATED); /* alias, rtt_state */
    if (status != RMI_SUCCESS)
        return status;
    bool private_mec = params[REALM_PARAMS_FLAGS] & REALM_FLAG_PRIVATE_MEC;
    if (!find_vmid(&tree.vmid) || (private_mec && private_mecs_taken == PRIVATE_MECS))
        return RMI_ERROR_GLOBAL;
    if (operation_transfers((struct need){rd_pa, REALM_DONATION, .contiguous = true}))
        return RMI_INCOMPLETE;

    realm_initialize(granule_at(rd_pa), &tree, params);
    struct realm2 *realm = realm2_of(granule_at(rd_pa));
    realm->allows_devices = params[REALM_PARAMS_FLAGS] & REALM_FLAG_DEVICES;
    realm->vdevs = 0;
    realm->has_private_mec = private_mec;
    realm->instance = realms_created++;
    vmid_taken[tree.vmid] = true;
    private_mecs_taken += private_mec;
    return RMI_SUCCESS;
}

static bool has_running_rec(const struct granule *rd)
{
    for (uint64_t number = 0; number < MEMORY_GRANULES; number++) {
        const struct granule *granule = granule_in_state(numbered_granule(number), GRANULE_REC);
        if (granule && rec_is_running(granule) && rec_of(granule)->rd == rd)
            return true;
    }
    return false;
}

uint64_t rmi_realm_terminate(uint64_t rd_pa)
{
    uint64_t status = mark_granule(rd_pa, GRANULE_RD);
    if (status != RMI_SUCCESS)
        return status;
    if (has_running_rec(granule_at(rd_pa))) /* rec_running */
        return RMI_ERROR_REALM;
    if (operation_pauses(1))
        return RMI_INCOMPLETE;
    realm_of(granule_at(rd_pa))->state = REALM_ZOMBIE;
    return RMI_SUCCESS;
}

static bool is_live(const struct granule *rd, const struct rtt_tree *tree)
{
    for (unsigned i = 0; i < tree->root_count; i++)
        if (granule_at(rtt_root_address(tree, i))->references != 0)
            return true;
    return rd->references != 0 || realm2_of(rd)->vdevs != 0;
}

uint64_t rmi2_realm_destroy(uint64_t rd_pa)
{
    uint64_t status = mark_granule(rd_pa, GRANULE_RD);
    if (status != RMI_SUCCESS)
        return status;
    struct granule *rd = granule_at(rd_pa);
    const struct realm2 *realm = realm2_of(rd);
    const struct rtt_tree *tree = &realm->common.tree;
    if (realm->common.state != REALM_ZOMBIE || is_live(rd, tree)) /* realm_state, realm_live */
        return RMI_ERROR_REALM;
    mark_roots(tree, GRANULE_RTT);
    if (operation_transfers((struct need){.owner = rd_pa}))
        return RMI_INCOMPLETE;

    /* The VMID's next owner must find nothing of this Realm in a TLB. */
    platform_invalidate_stage2(tree->vmid, 0, rtt_ipa_size(tree));
    vmid_taken[tree->vmid] = false;
    private_mecs_taken -= realm->has_private_mec;
    for (unsigned i = 0; i < tree->root_count; i++)
        granule_at(rtt_root_address(tree, i))->state = GRANULE_DELEGATED;
    rd->state = GRANULE_DELEGATED;
    return RMI_SUCCESS;
}
