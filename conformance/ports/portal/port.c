/* The machine that PORTAL's firmware runs on, and its agents. See docs/portal-firmware.md. */
#include "port.h"

#include "hardware.h"
#include "portal/monitor/portal_monitor.h"
#include "portal/system_realm/system_realm.h"
#include "rmm/rmm.h"

static uint64_t memory[(MEMORY_SIZE + CHIP_SIZE) / 8];

void *physical(uint64_t pa, size_t size)
{
    bool exists = port_range_holds(MEMORY_BASE, sizeof memory, pa, size);
    return exists ? (char *)memory + (pa - MEMORY_BASE) : NULL;
}

static void boot(void)
{
    monitor_boot();
    for (unsigned core = 0; core < KIT_CPUS; core++)
        on_core(core, monitor_boot_core);
}

static void host_call(uint64_t x[KIT_REGISTERS])
{
    checkers_catch_up();
    monitor_forward_call(x);
}

static uint64_t el3_call(enum kit_pas world, const uint64_t x[KIT_REGISTERS])
{
    checkers_catch_up();
    return monitor_handle_call((enum pas)world, (uint32_t)x[0], x[1]);
}

static bool gpc_allows(enum kit_pas pas, uint64_t pa)
{
    return checker_allows(running_core(), pas, pa);
}

/* The word that a unit reaches, given as x0 to x2; NULL on a fault. The SMMU is a Secure stream. */
static uint64_t *reach(const uint64_t *x)
{
    uint64_t unit = x[0], pas = x[1], pa = x[2];
    if (unit >= UNITS || (pas != KIT_PAS_NS && pas != KIT_PAS_SECURE) || pa % 8 != 0)
        return NULL;
    bool able = unit == UNIT_SMMU           ? !(*word_at(DEVICE_GPC_BASE) & SECURE_STREAMS_LOCKED)
                : unit == UNIT_OTHER_DEVICE ? pas == KIT_PAS_NS
                                            : core_is_outside_realms((unsigned)unit);
    return able && checker_allows((unsigned)unit, (enum kit_pas)pas, pa) ? word_at(pa) : NULL;
}

static bool load(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    const uint64_t *word = reach(x);
    if (word)
        *value = *word;
    return word != NULL;
}

static bool store(const uint64_t x[KIT_REGISTERS], uint64_t *value)
{
    (void)value;
    uint64_t *word = reach(x);
    if (word)
        *word = x[3];
    return word != NULL;
}

/* The other agents give no value, and take a number below `limit` first. */
#define AGENT(name, limit, action)                                                                 \
    static bool name(const uint64_t x[KIT_REGISTERS], uint64_t *value)                             \
    {                                                                                              \
        (void)value;                                                                               \
        return x[0] < (limit) && (action);                                                         \
    }

static bool check_step(const uint64_t *x)
{
    return system_check_request((unsigned)x[0]);
}

static bool map_step(const uint64_t *x)
{
    return system_map_request((unsigned)x[0]);
}

static bool unmap_step(const uint64_t *x)
{
    return system_unmap(x[0]);
}

static bool bypass_step(const uint64_t *x)
{
    return system_bypass((unsigned)x[0]);
}

/* The System Realm chooses its step. The agent names it only so that the log does. */
static bool handover_step(const uint64_t *x)
{
    return system_next_step((unsigned)x[0]) == x[1] && system_hand_over((unsigned)x[0]);
}

AGENT(dma_issue, DEVICE_COUNT, device_issue((unsigned)x[0]))
AGENT(dma_land, DEVICE_COUNT, device_land((unsigned)x[0]))
AGENT(secure_interrupt, KIT_CPUS, core_interrupt((unsigned)x[0]))
AGENT(secure_return, KIT_CPUS, core_resume((unsigned)x[0]))
AGENT(system_check, VMID_COUNT, in_system_realm(check_step, x))
AGENT(system_map, VMID_COUNT, in_system_realm(map_step, x))
AGENT(host_unmap, UINT64_MAX, in_system_realm(unmap_step, x))
AGENT(host_bypass, DEVICE_COUNT, in_system_realm(bypass_step, x))
AGENT(handover, DEVICE_COUNT, in_system_realm(handover_step, x))

static const struct port_agent agents[] = {
    {"load", load},
    {"store", store},
    {"dma_issue", dma_issue},
    {"dma_land", dma_land},
    {"secure_interrupt", secure_interrupt},
    {"secure_return", secure_return},
    {"system_check", system_check},
    {"system_map", system_map},
    {"host_unmap", host_unmap},
    {"host_bypass", host_bypass},
    {"handover", handover},
};

const struct port port = {
    .memory = &(const struct port_range){MEMORY_BASE, MEMORY_SIZE, KIT_PAS_NS},
    .memory_count = 1,
    .boot = boot,
    .physical = physical,
    .el3_call = el3_call,
    .rmm = &(const struct port_rmm){.version = "1.0",
                                    .features = RMM_FEATURES,
                                    .rec_aux = REC_AUX_GRANULES,
                                    .vmid_bits = VMID_BITS,
                                    .host_call = host_call},
    .design = &(const struct port_design){.name = "portal",
                                          .gpc_allows = gpc_allows,
                                          .agents = agents,
                                          .agent_count = sizeof agents / sizeof *agents},
};
