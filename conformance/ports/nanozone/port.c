/* NanoZone's machine as the kit sees it: only agents. See docs/nanozone-firmware.md. */
#include "nanozone/monitor/nanozone_monitor.h"
#include "software.h"

/* What `where` gives outside the process. */
enum { IN_KERNEL = 0xe1, IN_MONITOR = 0xe3 };

static void boot(void)
{
    monitor_boot();
    monitor_provision(program_binary());
    cores[UNIT_SMMU].level = EL1;
    for (unsigned number = 1; number <= SPARE_CORE; number++) {
        core = &cores[number];
        monitor_boot_core();
        core->level = EL1;
    }
    kernel_boot();
}

static bool gpc_allows(enum kit_pas pas, uint64_t pa)
{
    static const enum zState own_states[] = {zSecure, zNonSecure, zRoot, zRealm};
    core = &cores[SPARE_CORE];
    return passes_gpc(own_states[pas], pas, pa);
}

/* These make a unit the running one, if it is there to act. */

static bool on_unit(uint64_t unit)
{
    core = &cores[unit < SPARE_CORE ? unit : SPARE_CORE];
    return unit < SPARE_CORE;
}

static bool on_core(uint64_t number, enum level level)
{
    return on_unit(number) && number != UNIT_SMMU && core->level == level;
}

static bool on_spare_core(void)
{
    core = &cores[SPARE_CORE];
    return true;
}

/* The kernel and its devices map whatever they like. */
static uint64_t *reach(enum zAccess access, uint64_t unit, uint64_t pa)
{
    if (!on_unit(unit) || core->level == EL3 || pa % 8 != 0)
        return NULL;
    return core->level == EL0 ? exploit_reach(access, pa)
                              : reach_physical(zNonSecure, KIT_PAS_NS, pa, 8);
}

static bool copy(uint64_t *to, const uint64_t *from)
{
    if (to && from)
        *to = *from;
    return to && from;
}

static bool locate(uint64_t number, uint64_t *place)
{
    if (!on_unit(number) || number == UNIT_SMMU)
        return false;
    *place = core->level == EL0 ? program_domain() : core->level == EL1 ? IN_KERNEL : IN_MONITOR;
    return true;
}

static bool check_zone(const uint64_t *x)
{
    if (!monitor_check_zone(x[1], (struct zone_request){x[2], x[3], x[4], x[5]}))
        return false;
    core->level = EL3;
    return true;
}

static bool delegate_zone(void)
{
    monitor_delegate_zone();
    core->level = EL1;
    return true;
}

static bool delegate_to_realm(uint64_t pa, uint64_t secret)
{
    return monitor_handle_call(PAS_REALM, MONITOR_DELEGATE, pa) == MONITOR_SUCCESS &&
           copy(reach_physical(zRealm, KIT_PAS_REALM, pa + WORD_OFFSET, 8), &secret);
}

static bool store_as_peer(uint64_t secret)
{
    uint64_t pa = PHYSICAL(PEER_VA) + WORD_OFFSET;
    return copy(reach_physical(zNonSecure, KIT_PAS_NS, pa, 8), &secret);
}

static bool remap_domain(uint64_t domain, bool to_heap)
{
    uint64_t va = program_address_of(domain);
    return va && (to_heap ? monitor_map(va, PHYSICAL(HEAP_VA), false) : monitor_make_ordinary(va));
}

static bool resume_thread(uint64_t thread)
{
    if (!monitor_resume(thread))
        return false;
    core->pc = machine_read(ELR_EL1);
    core->level = EL0;
    return true;
}

/* Each agent's name, and its work on the stimulus's `x`. */
#define AGENTS(AGENT)                                                                              \
    AGENT(read, copy(value, reach(zLoad, x[0], x[1])))                                             \
    AGENT(write, copy(reach(zStore, x[0], x[1]), &x[2]))                                           \
    AGENT(where, locate(x[0], value))                                                              \
    AGENT(load_revoke, on_spare_core() && monitor_load(LOAD_REVOKE))                               \
    AGENT(load_invalidate, on_spare_core() && monitor_load(LOAD_INVALIDATE))                       \
    AGENT(load_verify, on_spare_core() && monitor_load(LOAD_VERIFY))                               \
    AGENT(end_process, on_spare_core() && monitor_end_process())                                   \
    AGENT(map, on_spare_core() && monitor_map(x[0], x[1], x[2]))                                   \
    AGENT(remap, on_spare_core() && remap_domain(x[0], x[1]))                                      \
    AGENT(delegate_elsewhere, on_spare_core() && delegate_to_realm(x[0], x[1]))                    \
    AGENT(peer_store, on_spare_core() && monitor_run_peer(store_as_peer, x[0]))                    \
    AGENT(zone_check, on_core(x[0], EL1) && check_zone(x))                                         \
    AGENT(zone_delegate, on_core(x[0], EL3) && delegate_zone())                                    \
    AGENT(resume, on_core(x[0], EL1) && resume_thread(x[1]))                                       \
    AGENT(tamper, on_core(x[0], EL1) && kernel_tamper(x[1]))                                       \
    AGENT(kernel_trap, on_core(x[0], EL1) && (machine_write(X0, x[1]), machine_read_rndr()))       \
    AGENT(read_register, on_core(x[0], EL1) && copy(value, &core->registers[X19]))                 \
    AGENT(interrupt, on_core(x[0], EL0) && (take_interrupt(), true))                               \
    AGENT(allocate, on_core(x[0], EL0) && program_allocate(x[1], x[2]))                            \
    AGENT(free, on_core(x[0], EL0) && program_free(x[1]))                                          \
    AGENT(enter, on_core(x[0], EL0) && program_enter(x[1]))                                        \
    AGENT(leave, on_core(x[0], EL0) && program_leave())                                            \
    AGENT(store_secret, on_core(x[0], EL0) && program_store_secret(x[1]))                          \
    AGENT(reserve_slot, on_core(x[0], EL0) && program_reserve_slot())                              \
    AGENT(back_up, on_core(x[0], EL0) && program_back_up(x[1], x[2]))                              \
    AGENT(call_stored, on_core(x[0], EL0) && program_call(x[1]))                                   \
    AGENT(call, on_core(x[0], EL0) && exploit_call(x[2], x[1]))                                    \
    AGENT(return, on_core(x[0], EL0) && exploit_return(x[1]))                                      \
    AGENT(forge_record, on_core(x[0], EL0) && exploit_forge_record(x[1]))                          \
    AGENT(run_instruction, on_core(x[0], EL0) && exploit_instruction(x[2], x[1]))

#define DEFINE(name, work)                                                                         \
    static bool agent_##name(const uint64_t x[KIT_REGISTERS], uint64_t *value)                     \
    {                                                                                              \
        (void)x, (void)value;                                                                      \
        return work;                                                                               \
    }
AGENTS(DEFINE)

#define LIST(name, work) {#name, agent_##name},
static const struct port_agent agents[] = {AGENTS(LIST)};

const struct port port = {
    .memory = banks,
    .memory_count = BANK_COUNT - 1,
    .boot = boot,
    .physical = physical,
    .design = &(const struct port_design){.name = "nanozone",
                                          .gpc_allows = gpc_allows,
                                          .agents = agents,
                                          .agent_count = sizeof agents / sizeof *agents},
};
