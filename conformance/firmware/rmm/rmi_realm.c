/* Commands that create, activate and destroy a Realm. */
#include <string.h>

#include "rmm/realm.h"
#include "rmm/rmi.h"
#include "rmm/rmm.h"

static atomic_bool vmid_taken[1 << VMID_BITS];

static bool vmid_reserve(unsigned vmid)
{
    return vmid < 1u << VMID_BITS && !atomic_exchange(&vmid_taken[vmid], true);
}

static void vmid_release(unsigned vmid)
{
    vmid_taken[vmid] = false;
}

/* params_valid, params_supp. Zero breakpoints or watchpoints is a reserved encoding. */
static bool features_are_supported(const uint64_t *params)
{
    uint64_t flags = params[REALM_PARAMS_FLAGS];
    uint32_t ipa_bits = (uint32_t)params[REALM_PARAMS_S2SZ];
    uint32_t breakpoints = (uint32_t)params[REALM_PARAMS_NUM_BPS];
    uint32_t watchpoints = (uint32_t)params[REALM_PARAMS_NUM_WPS];
    uint32_t counters = (uint32_t)params[REALM_PARAMS_PMU_NUM_CTRS];
    uint8_t hash = (uint8_t)params[REALM_PARAMS_HASH];

    return !(flags & (REALM_FLAG_LPA2 | REALM_FLAG_SVE)) &&
           ipa_bits >= MIN_IPA_BITS && ipa_bits <= MAX_IPA_BITS &&
           breakpoints >= 1 && breakpoints <= MAX_BREAKPOINTS &&
           watchpoints >= 1 && watchpoints <= MAX_WATCHPOINTS &&
           (!(flags & REALM_FLAG_PMU) || counters <= MAX_PMU_COUNTERS) &&
           (hash == HASH_SHA_256 || hash == HASH_SHA_512);
}

/* rtt_num_level, rtt_align. The IPA width must have been checked. */
static bool parse_tree(const uint64_t *params, struct rtt_tree *tree)
{
    if (params[REALM_PARAMS_RTT_LEVEL_START] > RTT_PAGE_LEVEL) /* negative ones included */
        return false;
    *tree = (struct rtt_tree){
        .root_pa = params[REALM_PARAMS_RTT_BASE],
        .root_count = (uint32_t)params[REALM_PARAMS_RTT_NUM_START],
        .root_level = (int)params[REALM_PARAMS_RTT_LEVEL_START],
        .ipa_bits = (uint32_t)params[REALM_PARAMS_S2SZ],
        .vmid = (uint16_t)params[REALM_PARAMS_VMID],
    };
    uint64_t entries = rtt_ipa_size(tree) >> rtt_level_shift(tree->root_level);
    uint64_t tables = (entries + RTT_ENTRIES - 1) / RTT_ENTRIES;
    return entries >= 2 && tables <= RTT_MAX_ROOTS && tree->root_count == tables &&
           tree->root_pa % (tables * GRANULE_SIZE) == 0;
}

uint64_t rmi_realm_create(uint64_t rd_pa, uint64_t params_pa)
{
    uint64_t params[REALM_PARAMS_WORDS];
    struct rtt_tree tree;
    if (!read_host_buffer(params_pa, params, sizeof params) || !features_are_supported(params) ||
        !parse_tree(params, &tree))
        return RMI_ERROR_INPUT;
    if (!vmid_reserve(tree.vmid)) /* vmid_valid */
        return RMI_ERROR_INPUT;

    struct claim claims[1 + RTT_MAX_ROOTS] = {{.pa = rd_pa, .state = GRANULE_DELEGATED}};
    struct claim *roots = &claims[1];
    for (unsigned i = 0; i < tree.root_count; i++) {
        roots[i].pa = tree.root_pa + i * GRANULE_SIZE;
        roots[i].state = GRANULE_DELEGATED;
    }
    if (!granule_claim_all(claims, 1 + tree.root_count)) { /* alias, rd_*, rtt_state */
        vmid_release(tree.vmid);
        return RMI_ERROR_INPUT;
    }

    for (unsigned i = 0; i < tree.root_count; i++) {
        rtt_fill_root(&tree, roots[i].granule);
        roots[i].granule->state = GRANULE_RTT;
    }
    struct granule *rd = claims[0].granule;
    *realm_of(rd) = (struct realm){
        .state = REALM_NEW,
        .tree = tree,
        .breakpoints = (uint8_t)params[REALM_PARAMS_NUM_BPS],
        .watchpoints = (uint8_t)params[REALM_PARAMS_NUM_WPS],
    };
    measure_realm(&realm_of(rd)->measurements, params);
    memcpy(realm_of(rd)->personalization, &params[REALM_PARAMS_PERSONALIZATION],
           sizeof realm_of(rd)->personalization);
    rd->state = GRANULE_RD;
    granule_unlock_all(claims, 1 + tree.root_count);
    return RMI_SUCCESS;
}

uint64_t rmi_realm_activate(uint64_t rd_pa)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;

    struct realm *realm = realm_of(rd);
    bool is_new = realm->state == REALM_NEW; /* realm_state */
    if (is_new)
        realm->state = REALM_ACTIVE;
    granule_unlock(rd);
    return is_new ? RMI_SUCCESS : RMI_ERROR_REALM;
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
        roots[i] = granule_lock(tree.root_pa + i * GRANULE_SIZE, GRANULE_RTT);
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
