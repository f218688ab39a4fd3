/* Boots TF-RMM's `fake_host` platform above the reference monitor, and enters it. */
#include "glue.h"

#include <arch_features.h>
#include <arch_helpers.h>
#include <host_utils.h>
#include <platform_api.h>
#include <rmm_el3_ifc.h>
#include <smc.h>
#include <stdio.h>
#include <string.h>

#undef GRANULE_SIZE /* The monitor has the same. */
#include "el3/monitor.h"

_Static_assert(MAX_CPUS >= KIT_CPUS, "MAX_CPUS is too small");

/* TF-RMM calls these from assembly, and so declares them nowhere. */
#if GLUE_RMI == 1
void handle_ns_smc(unsigned int function, unsigned long x1, unsigned long x2, unsigned long x3,
                   unsigned long x4, unsigned long x5, unsigned long x6, struct smc_result *result);
void rmm_main(void);
void rmm_warmboot_main(void);
#else
#include "../../kit/device_layout.h"

#include <mec.h>
#include <pcpu_data.h>

void handle_ns_smc(unsigned int function, unsigned long x1, unsigned long x2, unsigned long x3,
                   unsigned long x4, unsigned long x5, unsigned long x6, unsigned long x7,
                   struct smc_result *result);
void rmm_arch_init(void);
uint64_t rmm_main(void);
uint64_t rmm_warmboot_main(void);
#endif

static unsigned booted;

unsigned glue_cpu(void)
{
    return booted < KIT_CPUS ? booted : kit_cpu();
}

static void host_call(uint64_t x[KIT_REGISTERS])
{
    struct smc_result result = {0};
    /* As the entry code does, so that x4 and up are preserved unless they are results. */
    memcpy(&result.x[4], &x[4], sizeof result.x - 4 * sizeof *x);
#if GLUE_RMI == 1
    handle_ns_smc((unsigned int)x[0], x[1], x[2], x[3], x[4], x[5], x[6], &result);
#else
    glue_plan_interrupt((uint32_t)x[0]);
    handle_ns_smc((unsigned int)x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], &result);
#endif
    glue_require_free_slots();
    memcpy(x, result.x, sizeof result.x);
}

static uint64_t el3_call(enum kit_pas world, const uint64_t x[KIT_REGISTERS])
{
    return monitor_handle_call((enum pas)world, (uint32_t)x[0], x[1]);
}

static char version[24];

static struct port_rmm rmm = {
    .version = version,
#if GLUE_RMI == 1
    .rec_aux = MAX_REC_AUX_GRANULES,
#else
    .edition = GLUE_EDITION,
    .devices = &device_layout,
#endif
    .host_call = host_call,
    .system_register = glue_system_register,
};

static uint64_t feature_register(uint64_t index)
{
    uint64_t x[KIT_REGISTERS] = {SMC_RMI_FEATURES, index};
    host_call(x);
    return x[1];
}

/* The header repeats what the firmware says of itself. */
static void describe_firmware(void)
{
    uint64_t versions[KIT_REGISTERS] = {SMC_RMI_VERSION, GLUE_RMI << 16};
    host_call(versions);
    snprintf(version, sizeof version, "%lu.%lu", versions[1] >> 16, versions[1] & 0xffff);

    rmm.features = feature_register(0);
    for (size_t i = 0; rmm.edition && i < sizeof rmm.more_features / sizeof *rmm.more_features; i++)
        rmm.more_features[i] = feature_register(i + 1);
    rmm.vmid_bits = is_feat_vmid16_present() ? 16 : 8;
}

/* What the entry code does before the MMU is on. */
static void set_up_cpu(unsigned cpu)
{
    const uint64_t interface =
        RMM_EL3_IFC_MAKE_VERSION(RMM_EL3_IFC_VERS_MAJOR, RMM_EL3_IFC_VERS_MINOR);
    const uintptr_t shared = (uintptr_t)host_util_get_el3_rmm_shared_buffer();
#if GLUE_RMI == 1
    (cpu == 0 ? plat_setup : plat_warmboot_setup)(cpu, interface, KIT_CPUS, shared);
#else
    pcpu_fake_host_setup(cpu, 0);
    if (cpu == 0)
        arch_features_query_el3_support();
    rmm_arch_init();
    if (cpu == 0)
        plat_setup(cpu, interface, KIT_CPUS, shared, 0);
    else
        plat_warmboot_setup(cpu, interface, KIT_CPUS, shared);
    mec_init_mmu();
#endif
}

static void boot(void)
{
    monitor_boot();
    host_util_setup_sysreg_and_boot_manifest();
#if GLUE_RMI == 2
    monitor_add_device_memory(device_layout.memory_base, device_layout.memory_size);
    glue_describe_devices();
#endif
#if __has_include(<app_header.h>)
    glue_prepare_apps();
#endif
    for (; booted < KIT_CPUS; booted++) {
        set_up_cpu(booted);
        write_sctlr_el2(read_sctlr_el2() | SCTLR_ELx_WXN_BIT | SCTLR_ELx_M_BIT);
        (booted == 0 ? rmm_main : rmm_warmboot_main)();
    }
    describe_firmware();
}

/* TF-RMM's link order finds its stock monitor only if something earlier refers to it. */
void (*const glue_stock_monitor)(void) = (void (*)(void))host_monitor_call;

static const struct port_range banks[] = {{MEMORY_BASE, MEMORY_SIZE, KIT_PAS_NS},
                                          {FAR_MEMORY_BASE, FAR_MEMORY_SIZE, KIT_PAS_NS}};

const struct port port = {
    .memory = banks,
    .memory_count = MEMORY_BANKS,
    .boot = boot,
    .physical = glue_physical,
    .el3_call = el3_call,
    .rmm = &rmm,
    .granule_of_lock = glue_granule_of_lock,
    .switch_cpu = glue_switch_cpu,
#ifdef GLUE_APPS_ARE_PROCESSES
    .boots_each_trace = true, /* A fork would not copy the apps. */
#endif
};
