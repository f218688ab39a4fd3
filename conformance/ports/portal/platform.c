/* The reference platform, with a GPT check for each core, and what PORTAL's firmware adds to it. */
#define platform_enable_gpc plain_enable_gpc
#define platform_invalidate_gpt plain_invalidate_gpt
#define platform_run_realm plain_run_realm
#include "../reference/platform.c"
#undef platform_enable_gpc
#undef platform_invalidate_gpt
#undef platform_run_realm

#include "hardware.h"
#include "portal/monitor/portal_monitor.h"
#include "portal/rmm/portal_rmm.h"
#include "portal/system_realm/system_realm.h"
#include "rmm/design.h"
#include "stage2.h"

enum { NO_CORE = KIT_CPUS, HOST_CORE = 0 };

static struct core {
    struct realm_context *realm; /* NULL while the Host runs */
    bool interrupted;
} cores[KIT_CPUS];

/* The core that an agent has borrowed. */
static unsigned borrowed = NO_CORE;

unsigned running_core(void)
{
    return borrowed != NO_CORE ? borrowed : kit_host_is_accessing() ? HOST_CORE : kit_cpu();
}

void on_core(unsigned core, void (*firmware)(void))
{
    borrowed = core;
    firmware();
    borrowed = NO_CORE;
}

void platform_enable_gpc(uint64_t gpccr, uint64_t gptbr)
{
    checker_load(running_core(), (struct kit_gpc_registers){gpccr, gptbr});
    /* The kit logs the changes to this core's table. */
    if (running_core() == HOST_CORE)
        plain_enable_gpc(gpccr, gptbr);
}

void platform_load_device_gpt(enum checker checker, uint64_t gptbr)
{
    const uint64_t enabled_for_4_gigabytes = UINT64_C(1) << 16;
    checker_load(KIT_CPUS + checker, (struct kit_gpc_registers){enabled_for_4_gigabytes, gptbr});
}

void platform_invalidate_gpt(uint64_t pa, uint64_t size)
{
    for (uint64_t offset = 0; offset < size; offset += GRANULE_SIZE)
        for (unsigned core = 0; core < KIT_CPUS; core++)
            checker_invalidate(core, pa + offset);
    plain_invalidate_gpt(pa, size);
}

void platform_invalidate_device_gpt(uint64_t pa)
{
    checker_invalidate(UNIT_SMMU, pa);
    checker_invalidate(UNIT_OTHER_DEVICE, pa);
    devices_land_on(pa);
}

void platform_invalidate_local_gpt(void)
{
    checker_invalidate_all(running_core());
}

void platform_store(enum pas pas, uint64_t pa, uint64_t value)
{
    uint64_t *granule = platform_map(pas, pa - pa % GRANULE_SIZE);
    smmu_store(&granule[pa % GRANULE_SIZE / 8], value);
}

/* NULL on a fault. */
static uint64_t *translate(const struct realm_context *realm, uint64_t ipa)
{
    uint64_t *word;
    const struct stage2_registers registers = {realm->vttbr, realm->vtcr};
    return stage2_access(registers, ipa, true, &word) ? NULL : word;
}

/* A running Realm's TLB may fetch the entries of its devices without an access. */
static void prefetch_devices(void)
{
    for (unsigned core = 0; core < KIT_CPUS; core++)
        for (unsigned device = 0; cores[core].realm && device < DEVICE_COUNT; device++)
            translate(cores[core].realm, device_base(device));
}

struct trap platform_run_realm(struct realm_context *context)
{
    struct core *core = &cores[kit_cpu()];
    core->realm = context;
    prefetch_devices();
    struct trap trap = plain_run_realm(context);
    *core = (struct core){0};
    return trap;
}

bool core_is_outside_realms(unsigned core)
{
    return !cores[core].realm || cores[core].interrupted;
}

bool core_interrupt(unsigned core)
{
    if (core_is_outside_realms(core))
        return false;
    cores[core].interrupted = true;
    on_core(core, monitor_enter_secure_world);
    return true;
}

bool core_resume(unsigned core)
{
    if (!cores[core].interrupted)
        return false;
    cores[core].interrupted = false;
    on_core(core, monitor_resume_realm);
    return true;
}

/* The System Realm's code runs natively, but reaches memory and the RMM only as its Realm can. */

void *realm_memory(uint64_t ipa)
{
    return translate(cores[borrowed].realm, ipa);
}

static uint64_t *own_word(uint64_t ipa)
{
    uint64_t *word = realm_memory(ipa);
    if (!word)
        kit_panic("the System Realm faulted on memory that it takes for its own");
    return word;
}

uint64_t realm_load(uint64_t ipa)
{
    return *own_word(ipa);
}

void realm_store(uint64_t ipa, uint64_t value)
{
    smmu_store(own_word(ipa), value);
}

struct rsi_reply realm_call(uint32_t function, uint64_t x1, uint64_t x2)
{
    struct realm_context *context = cores[borrowed].realm, before = *context;
    context->x[0] = function;
    context->x[1] = x1;
    context->x[2] = x2;
    uint64_t exit[EXIT_WORDS];
    if (design_handle_call((struct rec *)((char *)context - offsetof(struct rec, context)), exit) !=
        TO_REALM)
        kit_panic("a call of the System Realm went to the Host");
    struct rsi_reply reply = {context->x[0], context->x[1]};
    *context = before;
    prefetch_devices();
    return reply;
}

/* A Realm that got the SMMU with another image does not run the vendor's code. */
static bool runs_system_realm(void)
{
    if (core_is_outside_realms(borrowed) || !system_realm ||
        cores[borrowed].realm->vttbr != rtt_vttbr(&system_realm->tree))
        return false;
    const uint64_t *image = realm_memory(SYSTEM_IMAGE_IPA);
    return image && *image == SYSTEM_IMAGE_WORD;
}

bool in_system_realm(bool (*step)(const uint64_t *x), const uint64_t *x)
{
    for (borrowed = 0; borrowed < NO_CORE && !runs_system_realm();)
        borrowed++;
    bool done = borrowed != NO_CORE && step(x);
    borrowed = NO_CORE;
    return done;
}
