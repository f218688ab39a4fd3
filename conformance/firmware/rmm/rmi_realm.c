/* How a Realm is made from the Host's parameters, and activated. */
#include "rmm/realm.h"

#include <string.h>

#include "rmm/rmi.h"
#include "rmm/rmm.h"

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
    };
    uint64_t entries = rtt_ipa_size(tree) >> rtt_level_shift(tree->root_level);
    uint64_t tables = (entries + RTT_ENTRIES - 1) / RTT_ENTRIES;
    return entries >= 2 && tables <= RTT_MAX_ROOTS && tree->root_count == tables &&
           tree->root_pa % (tables * GRANULE_SIZE) == 0;
}

bool realm_parse(const uint64_t *params, struct rtt_tree *tree)
{
    return features_are_supported(params) && parse_tree(params, tree);
}

void realm_initialize(struct granule *rd, const struct rtt_tree *tree, const uint64_t *params)
{
    for (unsigned i = 0; i < tree->root_count; i++) {
        struct granule *root = granule_at(rtt_root_address(tree, i));
        rtt_fill_root(tree, root);
        root->state = GRANULE_RTT;
    }
    *realm_of(rd) = (struct realm){
        .state = REALM_NEW,
        .tree = *tree,
        .breakpoints = (uint8_t)params[REALM_PARAMS_NUM_BPS],
        .watchpoints = (uint8_t)params[REALM_PARAMS_NUM_WPS],
        .measurements.algorithm = (uint8_t)params[REALM_PARAMS_HASH],
    };
    memcpy(realm_of(rd)->personalization, &params[REALM_PARAMS_PERSONALIZATION],
           sizeof realm_of(rd)->personalization);
    rd->state = GRANULE_RD;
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
