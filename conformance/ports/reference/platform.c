/* The reference firmware's platform, on the kit's hardware. Both number address spaces alike. */
#include "platform.h"

#include <string.h>

#include "el3/monitor.h"
#include "kit.h"
#include "registers.h"

static struct lock gpt_lock;

void *platform_map(enum pas pas, uint64_t granule)
{
    void *contents = kit_access((enum kit_pas)pas, granule, GRANULE_SIZE);
    if (!contents)
        kit_panic("the firmware faulted on a granule that it takes for its own");
    return contents;
}

bool platform_read(enum pas pas, uint64_t pa, void *buffer, size_t size)
{
    const void *source = kit_access((enum kit_pas)pas, pa, size);
    if (source)
        memcpy(buffer, source, size);
    return source != NULL;
}

bool platform_write(enum pas pas, uint64_t pa, const void *buffer, size_t size)
{
    void *destination = kit_access((enum kit_pas)pas, pa, size);
    if (destination)
        memcpy(destination, buffer, size);
    return destination != NULL;
}

void platform_enable_gpc(uint64_t gpccr, uint64_t gptbr)
{
    kit_gpc = (struct kit_gpc_registers){.gpccr = gpccr, .gptbr = gptbr};
}

void platform_barrier(void)
{
    kit_barrier();
}

void platform_invalidate_gpt(uint64_t pa, uint64_t size)
{
    kit_gpt_invalidate(pa, size);
}

void platform_invalidate_stage2(unsigned vmid, uint64_t ipa, uint64_t size)
{
    kit_stage2_invalidate(vmid, ipa, size);
}

void platform_flush(enum pas pas, uint64_t pa, uint64_t size)
{
    kit_flush((enum kit_pas)pas, pa, size);
}

void platform_lock(struct lock *lock)
{
    kit_lock(&lock->held, 1);
}

void platform_unlock(struct lock *lock)
{
    kit_unlock(&lock->held, 1);
}

void platform_lock_gpt(void)
{
    kit_gpt_lock(&gpt_lock.held, 1);
}

void platform_unlock_gpt(void)
{
    kit_gpt_unlock(&gpt_lock.held, 1);
}

static struct realm_context *running[KIT_CPUS];

uint64_t *reference_system_register(enum kit_register which)
{
    struct realm_context *context = running[kit_cpu()];
    uint64_t *const registers[KIT_SYSTEM_REGISTERS] = {
        [KIT_ELR_EL2] = &context->pc,
        [KIT_SPSR_EL2] = &context->pstate,
        [KIT_HCR_EL2] = &context->hcr,
        [KIT_VMPIDR_EL2] = &context->mpidr,
        [KIT_ICH_HCR_EL2] = &context->gic_hcr,
        [KIT_ICH_VMCR_EL2] = &context->gic_vmcr,
        [KIT_SCTLR_EL1] = &context->sctlr_el1,
        [KIT_VBAR_EL1] = &context->vbar_el1,
        [KIT_SPSR_EL1] = &context->spsr_el1,
        [KIT_MAIR_EL1] = &context->mair_el1,
        [KIT_CONTEXTIDR_EL1] = &context->contextidr_el1,
        [KIT_TPIDR_EL1] = &context->tpidr_el1,
        [KIT_TPIDR_EL0] = &context->tpidr_el0,
        [KIT_TPIDRRO_EL0] = &context->tpidrro_el0,
        [KIT_CNTP_CTL_EL0] = &context->cntp_ctl,
        [KIT_CNTP_CVAL_EL0] = &context->cntp_cval,
        [KIT_CNTV_CTL_EL0] = &context->cntv_ctl,
        [KIT_CNTV_CVAL_EL0] = &context->cntv_cval,
    };
    return registers[which];
}

struct trap platform_run_realm(struct realm_context *context)
{
    running[kit_cpu()] = context;
    kit_realm_state(context->pc, context->esr_el1, context->far_el1, context->elr_el1);
    struct kit_trap trap = kit_run_realm(context->x, context->vttbr, context->vtcr);
    return (struct trap){
        .irq = trap.irq,
        .fiq = trap.fiq,
        .serror = trap.serror,
        .esr = trap.esr,
        .far = trap.far,
        .hpfar = trap.hpfar,
    };
}

uint64_t platform_call_monitor(uint32_t function, uint64_t argument)
{
    return monitor_handle_call(PAS_REALM, function, argument);
}

void platform_panic(const char *reason)
{
    kit_panic(reason);
}
