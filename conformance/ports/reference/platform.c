/* The reference firmware's platform, on the kit's hardware. Both number address spaces alike. */
#include "platform.h"

#include <string.h>

#include "el3/monitor.h"
#include "kit.h"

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

struct trap platform_run_realm(struct realm_context *context)
{
    kit_realm_state(context->pc, context->esr_el1, context->far_el1, context->elr_el1);
    struct kit_trap trap = kit_run_realm(context->x, context->vttbr, context->vtcr);
    return (struct trap){.irq = trap.irq, .esr = trap.esr, .far = trap.far, .hpfar = trap.hpfar};
}

uint64_t platform_call_monitor(uint32_t function, uint64_t argument)
{
    return monitor_handle_call(PAS_REALM, function, argument);
}

void platform_panic(const char *reason)
{
    kit_panic(reason);
}
