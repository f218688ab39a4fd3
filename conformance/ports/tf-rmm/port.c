/* Boots TF-RMM's `fake_host` platform above the reference monitor, and enters it. */
#define _DEFAULT_SOURCE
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
void handle_ns_smc(unsigned int function, unsigned long x1, unsigned long x2, unsigned long x3,
                   unsigned long x4, unsigned long x5, unsigned long x6, struct smc_result *result);
void rmm_main(void);
void rmm_warmboot_main(void);

static unsigned booted;

unsigned glue_cpu(void)
{
    return booted < KIT_CPUS ? booted : kit_cpu();
}

static void host_call(uint64_t x[KIT_REGISTERS])
{
    struct smc_result result = {0};
    handle_ns_smc((unsigned int)x[0], x[1], x[2], x[3], x[4], x[5], x[6], &result);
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
    .rec_aux = MAX_REC_AUX_GRANULES,
    .host_call = host_call,
    .system_register = glue_system_register,
};

/* The header repeats what the firmware says of itself. */
static void describe_firmware(void)
{
    uint64_t versions[KIT_REGISTERS] = {SMC_RMI_VERSION, 1 << 16};
    host_call(versions);
    snprintf(version, sizeof version, "%lu.%lu", versions[1] >> 16, versions[1] & 0xffff);

    uint64_t features[KIT_REGISTERS] = {SMC_RMI_FEATURES};
    host_call(features);
    rmm.features = features[1];
    rmm.vmid_bits = is_feat_vmid16_present() ? 16 : 8;
}

#if __has_include(<app_header.h>)
#include <app.h>
#include <app_header.h>
#include <sys/resource.h>
#include <unistd.h>

static void add_app(unsigned long index, unsigned long id, const char *file)
{
    static char paths[APP_COUNT][4096];
    char executable[4000] = "";
    struct app_header *header;
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) <= 0 ||
        app_get_header_ptr_at_index(index, &header) != 0)
        kit_panic("the port cannot register TF-RMM's apps");

    *strrchr(executable, '/') = '\0';
    snprintf(paths[index], sizeof paths[index], "%s/%s", executable, file);
    if (access(paths[index], X_OK) != 0) {
        fprintf(stderr, "target: %s must lie beside the executable\n", file);
        kit_panic("an app of TF-RMM is missing");
    }
    header->app_id = id;
    header->app_elf_name = paths[index];
}

/* From v0.7.0, hashing and attestation run in processes of their own. */
static void prepare_apps(void)
{
    /* Each REC costs an app four files, which it never closes. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    add_app(0, RMM_RANDOM_APP_ID, "rmm_app_random.elf");
    add_app(1, ATTESTATION_APP_ID, "rmm_app_attestation.elf");
    arch_features_query_el3_support();
}
#endif

static void boot(void)
{
    const uint64_t interface =
        RMM_EL3_IFC_MAKE_VERSION(RMM_EL3_IFC_VERS_MAJOR, RMM_EL3_IFC_VERS_MINOR);
    const uintptr_t shared = (uintptr_t)host_util_get_el3_rmm_shared_buffer();

    monitor_boot();
    host_util_setup_sysreg_and_boot_manifest();
#ifdef APP_COUNT
    prepare_apps();
#endif
    for (; booted < KIT_CPUS; booted++) {
        (booted == 0 ? plat_setup : plat_warmboot_setup)(booted, interface, KIT_CPUS, shared);
        write_sctlr_el2(SCTLR_ELx_WXN_BIT | SCTLR_ELx_M_BIT);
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
#ifdef APP_COUNT
    .boots_each_trace = true, /* A fork would not copy the apps. */
#endif
};
