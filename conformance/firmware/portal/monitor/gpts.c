#include "portal/monitor/gpts.h"

#include "safeguards.h"

static void store(uint64_t pa, struct gpis gpis)
{
    for (uint64_t copy = 0; copy <= DEVICE_COPY; copy += DEVICE_COPY) {
        gpt_write_in(NORMAL_GPT + copy, pa, gpis.normal);
        gpt_write_in(PORTAL_GPT + copy, pa, gpis.portal);
    }
}

static void assign(uint64_t base, uint64_t size, enum gpi gpi)
{
    for (uint64_t pa = base; pa < base + size; pa += GRANULE_SIZE)
        store(pa, in_both(gpi));
}

void gpts_initialize(void)
{
    for (uint64_t table = NORMAL_GPT; table <= PORTAL_GPT + DEVICE_COPY; table += GPT_SIZE)
        gpt_build(table);

    /* The Host starts with the devices and the SMMU. */
    assign(DEVICES_BASE, DEVICE_COUNT * GRANULE_SIZE, GPI_NS);
    assign(SMMU_BASE, GRANULE_SIZE, GPI_NS);
    assign(TABLES_BASE, TABLES_SIZE, GPI_NS);
    assign(MAILBOX_BASE, GRANULE_SIZE, GPI_REALM);
    assign(NORMAL_GPT, DEVICE_COPY, SAFEGUARD(cpu_gpts_in_root) ? GPI_ROOT : GPI_ANY);
    assign(NORMAL_GPT + DEVICE_COPY, DEVICE_COPY,
           SAFEGUARD(device_gpt_in_root) ? GPI_ROOT : GPI_ANY);
    assign(DEVICE_GPC_BASE, GRANULE_SIZE, SAFEGUARD(device_gpc_in_root) ? GPI_ROOT : GPI_ANY);

    /* The SMMU has one table for all its streams, and stage 2 keeps them apart. */
    uint64_t others = SAFEGUARD(normal_gpt_for_other_devices) ? NORMAL_GPT : PORTAL_GPT;
    platform_load_device_gpt(CHECKER_SMMU, gpt_base_register(PORTAL_GPT + DEVICE_COPY));
    platform_load_device_gpt(CHECKER_OTHER_DEVICE, gpt_base_register(others + DEVICE_COPY));
    platform_store(PAS_ROOT, DEVICE_GPC_BASE,
                   (SAFEGUARD(device_gpc) ? DEVICE_GPC_ENABLED : 0) |
                       (SAFEGUARD(lock_secure_streams) ? SECURE_STREAMS_LOCKED : 0));
}

struct gpis gpts_read(uint64_t pa)
{
    return (struct gpis){gpt_read_in(NORMAL_GPT, pa), gpt_read_in(PORTAL_GPT, pa)};
}

void gpts_write(uint64_t pa, struct gpis gpis)
{
    store(pa, gpis);
    if (SAFEGUARD(invalidate_cpu_gpt))
        platform_invalidate_gpt(pa, GRANULE_SIZE);
    if (SAFEGUARD(invalidate_smmu_gpt))
        platform_invalidate_device_gpt(pa);
}
