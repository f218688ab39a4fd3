/* The commands for planes, and for what devices may have beyond DMA and registers. All fail. */
#include "rmm2/commands.h"

/* A run of function ids, without the 0xc4000000 that they share. */
struct absent {
    uint32_t first, last;
    uint64_t status;
};

static const struct absent of_host[] = {
    /* These name an object that cannot exist, and have no condition on a feature. */
    {0x17d, 0x17f, RMI_ERROR_INPUT}, /* auxiliary tables */
    {0x18b, 0x18b, RMI_ERROR_INPUT}, /* RTT_SET_S2AP */
    {0x1fd, 0x200, RMI_ERROR_INPUT}, /* auxiliary mappings */

    {0x16a, 0x16b, RMI_ERROR_NOT_SUPPORTED}, /* VSMMU */
    {0x16f, 0x16f, RMI_ERROR_NOT_SUPPORTED}, /* PSMMU */
    {0x1d4, 0x1d6, RMI_ERROR_NOT_SUPPORTED}, /* peer-to-peer, VSMMU */
    {0x1dd, 0x1e0, RMI_ERROR_NOT_SUPPORTED}, /* DPT */
    {0x1e4, 0x1eb, RMI_ERROR_NOT_SUPPORTED}, /* CMEM */
    {0x1ed, 0x1ee, RMI_ERROR_NOT_SUPPORTED}, /* PDEV, VSMMU */
    {0x1f0, 0x1f0, RMI_ERROR_NOT_SUPPORTED}, /* PSMMU */
    {0x1f9, 0x1fa, RMI_ERROR_NOT_SUPPORTED}, /* RTT_ARCH_DEV */
    {0x20b, 0x20d, RMI_ERROR_NOT_SUPPORTED}, /* VSMMU */
    {0},
};

static const struct absent of_realm[] = {
    {0x19a, 0x19b, RSI_ERROR_INPUT}, /* VSMMU */
    {0x19e, 0x19e, RSI_ERROR_STATE}, /* peer-to-peer */
    {0x1a3, 0x1a3, RSI_ERROR_INPUT}, /* PLANE_ENTER */
    {0},
};

static uint64_t status_of(const struct absent *run, uint32_t function)
{
    const uint32_t id = function - 0xc4000000u;
    for (; run->first; run++)
        if (id >= run->first && id <= run->last)
            return run->status;
    return SMC_UNKNOWN;
}

uint64_t absent_rmi_status(uint32_t function)
{
    return status_of(of_host, function);
}

uint64_t absent_rsi_status(uint32_t function)
{
    return status_of(of_realm, function);
}
