/* Commands that move a granule between the Host and the Realm world. */
#include "el3/monitor.h"
#include "rmm/granule.h"
#include "rmm/rmi.h"

uint64_t rmi_granule_delegate(uint64_t pa)
{
    struct granule *granule = granule_claim(pa, GRANULE_UNDELEGATED);
    if (!granule)
        return RMI_ERROR_INPUT;

    /* gran_gpt: the Secure world may have the granule, and only the monitor knows. */
    if (platform_call_monitor(MONITOR_DELEGATE, pa) != MONITOR_SUCCESS) {
        granule_unlock(granule);
        return RMI_ERROR_INPUT;
    }
    granule_retire(granule);
    return RMI_SUCCESS;
}

uint64_t rmi_granule_undelegate(uint64_t pa)
{
    struct granule *granule = granule_claim(pa, GRANULE_DELEGATED);
    if (!granule)
        return RMI_ERROR_INPUT;

    if (platform_call_monitor(MONITOR_UNDELEGATE, pa) != MONITOR_SUCCESS)
        platform_panic("the monitor refused to take back a delegated granule");
    granule->state = GRANULE_UNDELEGATED;
    granule_unlock(granule);
    return RMI_SUCCESS;
}
