/* Interception (4.3): what the Monitor takes off a core before the kernel runs, and puts back. */
#include "nanozone/monitor/gpts.h"
#include "nanozone/monitor/state.h"
#include "safeguards.h"

/* 21 bits of address in each half, of which only the lower is walked. */
#define TCR (43 | 43 << 16 | TCR_EPD1)
/* Linux's. */
#define PRIVILEGED_BASES UINT64_C(0xcc880e0ac0800000)

static struct thread {
    bool started;
    uint64_t registers[ELR_EL1 + 1], bases, window;
} threads[THREAD_LIMIT];

static void restore_if(bool wanted, enum core_register name, uint64_t value)
{
    if (wanted)
        machine_write(name, value);
}

/* The registers that are the same for every thread. At boot all are written. */
static void restore_controls(bool all)
{
    uint64_t checks = SAFEGUARD(guarded_control_stack) ? GCSCRE0_PCRSEL | GCSCRE0_RVCHKEN : 0;
    bool features = all || SAFEGUARD(reenable_features);
    restore_if(features, TCR2_EL1, TCR2_PIE | TCR2_E0POE);
    restore_if(features, GCSCRE0_EL1, GCSCRE0_STREN | checks);

    bool translation = all || SAFEGUARD(pin_translation_registers);
    restore_if(translation, SCTLR_EL1, SCTLR_M);
    restore_if(translation, TCR_EL1, TCR);
    restore_if(translation, TTBR1_EL1, 0);

    bool el2 = all || SAFEGUARD(pin_el2);
    restore_if(el2, HCR_EL2, 0);
    restore_if(el2, HCRX_EL2, HCRX_TCR2EN | HCRX_GCSEN);

    restore_if(all || SAFEGUARD(pin_vectors), VBAR_EL1, VECTORS_VA);
    restore_if(all || SAFEGUARD(pin_privileged_bases), PIR_EL1, PRIVILEGED_BASES);
    /* It is a clear CnP that keeps a core's entries to itself. */
    machine_write(TTBR0_EL1, PHYSICAL(TABLE_VA) | (SAFEGUARD(private_tlb) ? 0 : TTBR_CNP));
}

void monitor_boot_core(void)
{
    machine_write(SCR_EL3, SCR_NS | SCR_GCSEN | SCR_TRNDR | SCR_TCR2EN);
    restore_controls(true);
    gpts_enable();
}

static void put_away(bool hidden, enum core_register name, uint64_t *copy)
{
    *copy = machine_read(name);
    restore_if(hidden, name, 0);
}

void monitor_intercept(void)
{
    struct thread *thread = &threads[process.running[machine_core()]];
    uint64_t *saved = thread->registers;
    process.running[machine_core()] = 0;

    for (enum core_register name = X0; name <= SP_EL0; name++)
        put_away(SAFEGUARD(hide_registers), name, &saved[name]);
    put_away(SAFEGUARD(restore_permission_registers), POR_EL0, &saved[POR_EL0]);
    put_away(SAFEGUARD(restore_permission_registers), PIRE0_EL1, &thread->bases);
    put_away(SAFEGUARD(restore_shadow_pointers), GCSPR_EL0, &saved[GCSPR_EL0]);
    put_away(SAFEGUARD(restore_shadow_pointers), TPIDRRO_EL0, &saved[TPIDRRO_EL0]);
    put_away(SAFEGUARD(restore_return_address), ELR_EL1, &saved[ELR_EL1]);

    /* A window overrides any GPT, at any exception level. */
    thread->window = current_window();
    if (SAFEGUARD(close_window_on_interrupt))
        load_window(NO_WINDOW);
    if (SAFEGUARD(swap_gpt_on_interrupt))
        load_table(OS_GPT);
    if (SAFEGUARD(invalidate_on_interrupt))
        machine_invalidate_gpt(THIS_CORE);
}

static struct thread new_thread(unsigned number)
{
    return (struct thread){
        .started = true,
        .registers = {[SP_EL0] = SHARED_STACK,
                      [POR_EL0] = OVERLAYS_CLOSED,
                      [GCSPR_EL0] = gcs_top(number),
                      [TPIDRRO_EL0] = pim_of(number),
                      [ELR_EL1] = CODE_VA},
        .bases = FIXED_BASES,
        .window = NO_WINDOW,
    };
}

/* A thread's first start writes all of its registers. */
static void restore_thread(const struct thread *thread, bool all)
{
    const uint64_t *saved = thread->registers;
    for (enum core_register name = X0; name <= SP_EL0; name++)
        machine_write(name, saved[name]);

    bool permissions = all || SAFEGUARD(restore_permission_registers);
    restore_if(permissions, POR_EL0, saved[POR_EL0]);
    restore_if(permissions, PIRE0_EL1, thread->bases);

    bool shadow = all || SAFEGUARD(restore_shadow_pointers);
    restore_if(shadow, GCSPR_EL0, saved[GCSPR_EL0]);
    restore_if(shadow, TPIDRRO_EL0, saved[TPIDRRO_EL0]);

    restore_if(all || SAFEGUARD(restore_return_address), ELR_EL1, saved[ELR_EL1]);
    if (SAFEGUARD(close_window_on_interrupt))
        load_window(thread->window);
}

bool monitor_resume(uint64_t number)
{
    if (process.stage != PROCESS_ALIVE || number == 0 || number >= THREAD_LIMIT)
        return false;
    for (unsigned core = 0; core < CORE_LIMIT; core++)
        if (process.running[core] == number)
            return false;

    struct thread *thread = &threads[number];
    bool is_new = !thread->started;
    if (is_new)
        *thread = new_thread((unsigned)number);
    restore_thread(thread, is_new);
    restore_controls(false);
    process.running[machine_core()] = (unsigned)number;

    load_table(PROC_GPT);
    machine_invalidate_gpt(THIS_CORE);
    /* That need not drop translations, which the kernel may have planted under this ASID. */
    if (SAFEGUARD(invalidate_stage1_on_resume))
        machine_invalidate_stage1(THIS_CORE);
    return true;
}
