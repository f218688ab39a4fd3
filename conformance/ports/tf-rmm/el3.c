/* TF-RMM's requests to change the GPT, which go to the reference monitor. */
#include "glue.h"

#include <host_harness.h>
#if GLUE_RMI == 2
#include <firme.h>
#endif

#undef GRANULE_SIZE /* The monitor has the same. */
#include "el3/monitor.h"

unsigned long host_gtsi_delegate(unsigned long pa)
{
    return platform_call_monitor(MONITOR_DELEGATE, pa);
}

unsigned long host_gtsi_undelegate(unsigned long pa)
{
    return platform_call_monitor(MONITOR_UNDELEGATE, pa);
}

#if GLUE_RMI == 2
/* FIRME takes the place of those two. As the stock one does, this moves one granule a call. */
unsigned long host_firme_gm_gpi_set(unsigned long pa, unsigned long *count, unsigned long gpi)
{
    const bool is_valid = *count > 0 && (gpi == GPT_GPI_REALM || gpi == GPT_GPI_NS);
    *count = 0;
    if (!is_valid)
        return FIRME_INVALID_PARAMETERS;

    const uint64_t status = gpi == GPT_GPI_REALM ? host_gtsi_delegate(pa) : host_gtsi_undelegate(pa);
    if (status != MONITOR_SUCCESS)
        return status == MONITOR_BAD_PAS ? FIRME_DENIED : FIRME_INVALID_PARAMETERS;
    *count = 1;
    return FIRME_SUCCESS;
}
#endif
