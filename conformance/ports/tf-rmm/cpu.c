/* What TF-RMM sees of a CPU: system registers, locks, TLB maintenance and the Realm. */
#include "glue.h"

#include <arch_helpers.h>
#include <host_utils.h>
#include <smc.h>
#include <spinlock.h>
#include <string.h>
#include <strings.h>

enum { REGISTER_LIMIT = 512, NAME_CACHE_SIZE = 4096, ISR_IRQ = 1 << 7 };

/* The stock platform forgets what is written to all but a few, VTTBR_EL2 and HPFAR_EL2 included. */
static struct system_register {
    const char *name;
    u_register_t values[KIT_CPUS];
} registers[REGISTER_LIMIT];

/* The ID registers are named in both cases. */
static struct system_register *find_register(char *name)
{
    struct system_register *found = registers;
    while (found->name && strcasecmp(found->name, name) != 0)
        if (++found == registers + REGISTER_LIMIT)
            kit_panic("the firmware uses more system registers than the port keeps");
    if (found->name)
        return found;

    /* The stock platform's values describe the machine. */
    const struct sysreg_cb *stock = host_util_get_sysreg_cb(name);
    found->name = name;
    for (unsigned cpu = 0; cpu < KIT_CPUS; cpu++)
        found->values[cpu] = strcmp(name, "tpidr_el2") == 0 ? cpu : stock ? *stock->reg : 0;
    return found;
}

/* Names are string literals, so their addresses spare most comparisons. */
static u_register_t *value_of(char *name)
{
    static struct cached {
        const char *name;
        struct system_register *found;
    } cache[NAME_CACHE_SIZE];
    struct cached *entry = &cache[(uintptr_t)name % NAME_CACHE_SIZE];
    if (entry->name != name)
        *entry = (struct cached){name, find_register(name)};
    return &entry->found->values[glue_cpu()];
}

static enum interrupt { NEVER, AFTER_ONE_LOOK, PENDING } interrupts[KIT_CPUS];

/*
 * A firmware that is built to yield at an interrupt meets one in each command. It would make no
 * progress if one were always pending, so there is none at its first look, nor in OP_CONTINUE.
 * While a Realm runs, interrupts are stimuli.
 */
void glue_plan_interrupt(__attribute__((unused)) uint32_t function)
{
#ifdef RMM_RTT_MAP_UNMAP_CHECK_ISR_EL1
    function &= ~SMC_SVE_HINT;
    const bool is_spared = function == SMC_RMI_OP_CONTINUE || function == SMC_RMI_REC_ENTER;
    interrupts[glue_cpu()] = is_spared ? NEVER : AFTER_ONE_LOOK;
#endif
}

u_register_t host_read_sysreg(char *name)
{
    enum interrupt *interrupt = &interrupts[glue_cpu()];
    if (*interrupt != NEVER && strcmp(name, "isr_el1") == 0) {
        const bool is_pending = *interrupt == PENDING;
        *interrupt = PENDING;
        return is_pending ? ISR_IRQ : 0;
    }
    return *value_of(name);
}

void host_write_sysreg(char *name, u_register_t value)
{
    *value_of(name) = value;
}

uint64_t *glue_system_register(enum kit_register which)
{
    static char *const names[KIT_SYSTEM_REGISTERS] = {
        [KIT_ELR_EL2] = "elr_el2",
        [KIT_SPSR_EL2] = "spsr_el2",
        [KIT_HCR_EL2] = "hcr_el2",
        [KIT_VMPIDR_EL2] = "vmpidr_el2",
        [KIT_ICH_HCR_EL2] = "ich_hcr_el2",
        [KIT_ICH_VMCR_EL2] = "ich_vmcr_el2",
        [KIT_SCTLR_EL1] = "sctlr_el12",
        [KIT_VBAR_EL1] = "vbar_el12",
        [KIT_SPSR_EL1] = "spsr_el12",
        [KIT_MAIR_EL1] = "mair_el12",
        [KIT_CONTEXTIDR_EL1] = "contextidr_el12",
        [KIT_TPIDR_EL1] = "tpidr_el1",
        [KIT_TPIDR_EL0] = "tpidr_el0",
        [KIT_TPIDRRO_EL0] = "tpidrro_el0",
        [KIT_CNTP_CTL_EL0] = "cntp_ctl_el02",
        [KIT_CNTP_CVAL_EL0] = "cntp_cval_el02",
        [KIT_CNTV_CTL_EL0] = "cntv_ctl_el02",
        [KIT_CNTV_CVAL_EL0] = "cntv_cval_el02",
    };
    return value_of(names[which]);
}

/* The kit's locks are bits of a byte. Like the firmware, this takes the host for little-endian. */
void port_lock_bit(uint16_t *descriptor, uint16_t bit)
{
    kit_lock((uint8_t *)descriptor + (bit > 0xff), (uint8_t)(bit | bit >> 8));
}

void port_unlock_bit(uint16_t *descriptor, uint16_t bit)
{
    kit_unlock((uint8_t *)descriptor + (bit > 0xff), (uint8_t)(bit | bit >> 8));
}

void port_lock_byte(uint8_t *descriptor, uint8_t bit)
{
    kit_lock(descriptor, bit);
}

void port_unlock_byte(uint8_t *descriptor, uint8_t bit)
{
    kit_unlock(descriptor, bit);
}

void host_spinlock_acquire(spinlock_t *lock)
{
    kit_lock((uint8_t *)&lock->val, 1);
}

void host_spinlock_release(spinlock_t *lock)
{
    kit_unlock((uint8_t *)&lock->val, 1);
}

void host_byte_spinlock_acquire(byte_spinlock_t *lock)
{
    kit_lock(&lock->val, 1);
}

void host_byte_spinlock_release(byte_spinlock_t *lock)
{
    kit_unlock(&lock->val, 1);
}

void port_share(const volatile void *word, size_t size, bool changes)
{
    kit_share(word, size, changes);
}

void port_panic(const char *function)
{
    kit_panic(function);
}

void port_system_operation(const char *operation, const char *type, uint64_t operand)
{
    if (strcmp(operation, "tlbi") == 0)
        kit_tlbi(type, operand, read_vttbr_el2(), read_vtcr_el2());
    else if (strcmp(operation, "dsb") == 0)
        kit_dsb(type);
}

/* Under another name, because later versions also pass a stack pointer, which the kit has none of. */
int run_on_kit(unsigned long *x) __asm__("host_run_realm");
int run_on_kit(unsigned long *x)
{
    kit_realm_state(read_elr_el2(), read_esr_el12(), read_far_el12(), read_elr_el12());
    struct kit_trap trap = kit_run_realm(x, read_vttbr_el2(), read_vtcr_el2());
    if (trap.irq)
        return ARM_EXCEPTION_IRQ_LEL;
    if (trap.fiq)
        return ARM_EXCEPTION_FIQ_LEL;
    host_write_sysreg("esr_el2", trap.esr);
    host_write_sysreg("far_el2", trap.far);
    host_write_sysreg("hpfar_el2", trap.hpfar);
    return trap.serror ? ARM_EXCEPTION_SERROR_LEL : ARM_EXCEPTION_SYNC_LEL;
}
