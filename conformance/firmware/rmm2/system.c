/* Commands about the RMM itself: its version, features, configuration and activation. */
#include "rmm2/commands.h"

static bool active, token_is_valid;

bool rmm_is_active(void)
{
    return active;
}

bool platform_token_is_valid(void)
{
    return token_is_valid;
}

/* Activation is the first operation that there can be, and so has the first handle. */
static bool rmm_is_initial(void)
{
    return !active && !operation_named(0);
}

static bool is_device_region(uint64_t pa)
{
    return pa / TRACKING_REGION_SIZE == DEVICE_MEMORY_BASE / TRACKING_REGION_SIZE;
}

bool is_tracked(uint64_t pa)
{
    uint64_t region = pa / TRACKING_REGION_SIZE;
    return region == MEMORY_BASE / TRACKING_REGION_SIZE ||
           region == FAR_MEMORY_BASE / TRACKING_REGION_SIZE || is_device_region(pa);
}

uint64_t rmi2_version(uint64_t wanted, uint64_t *lowest, uint64_t *highest)
{
    *lowest = *highest = RMI_VERSION_2_0;
    return wanted == RMI_VERSION_2_0 ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

uint64_t rmi2_features(uint64_t index, uint64_t *value)
{
    static const uint64_t registers[] = {FEATURE_REGISTER_0, FEATURE_REGISTERS_1_TO_4};
    *value = index < sizeof registers / sizeof *registers ? registers[index] : 0;
    return RMI_SUCCESS;
}

uint64_t rmi_rmm_config_get(uint64_t config_pa)
{
    static const uint64_t config[PAGE_WORDS] = {
        [RMM_CONFIG_REGION_SIZE] = REGION_SIZE_1_GB,
        [RMM_CONFIG_GRANULE_SIZE] = GRANULE_SIZE_4_KB,
    };
    if (!active) /* rmm_state */
        return RMI_ERROR_GLOBAL;
    if (!is_delegable_granule(config_pa) || !platform_write(PAS_NS, config_pa, config, sizeof config))
        return RMI_ERROR_INPUT;
    return RMI_SUCCESS;
}

uint64_t rmi_rmm_config_set(uint64_t config_pa)
{
    if (!rmm_is_initial()) /* rmm_state */
        return RMI_ERROR_GLOBAL;
    const uint64_t *config = operation_input(config_pa);
    if (!config || (uint8_t)config[RMM_CONFIG_REGION_SIZE] != REGION_SIZE_1_GB ||
        (uint8_t)config[RMM_CONFIG_GRANULE_SIZE] != GRANULE_SIZE_4_KB) /* cfg_supp */
        return RMI_ERROR_INPUT;
    return RMI_SUCCESS;
}

uint64_t rmi_rmm_activate(void)
{
    if (!rmm_is_initial()) /* state */
        return RMI_ERROR_GLOBAL;
    /* Until this is done, the Host cannot delegate. */
    if (operation_transfers((struct need){OWNER_RMM, RMM_DONATION, .undelegated = true}))
        return RMI_INCOMPLETE;
    active = true;
    return RMI_SUCCESS;
}

uint64_t rmi_attest_plat_token_refresh(void)
{
    if (!active) /* rmm_state */
        return RMI_ERROR_GLOBAL;
    token_is_valid = true;
    return RMI_SUCCESS;
}

uint64_t rmi_granule_tracking_get(uint64_t pa, uint64_t *category, uint64_t *state)
{
    if (!active)
        return RMI_ERROR_GLOBAL;
    if (pa % TRACKING_REGION_SIZE != 0 || pa > UINT64_C(1) << PROTECTED_BITS) /* addr_* */
        return RMI_ERROR_INPUT;
    *category = is_device_region(pa) ? CATEGORY_NON_COHERENT_DEVICE : CATEGORY_CONVENTIONAL;
    *state = is_tracked(pa) ? TRACKING_FINE : TRACKING_NONE;
    return RMI_SUCCESS;
}
