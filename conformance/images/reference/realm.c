/* Runs a Realm on the real processor. It has the registers that its context has, and no others. */
#include "entry.h"

/* External aborts and granule protection faults come to EL2 too. */
#define HCR_ROUTED_FAULTS (UINT64_C(1) << 37 | UINT64_C(1) << 48)
#define CNTHCTL_PHYSICAL_TIMER 3
#define SRE_EVERYWHERE 0xf

#define CONTEXT(each)                                                                              \
    each(pc, elr_el2) each(pstate, spsr_el2) each(esr_el1, esr_el1) each(far_el1, far_el1)         \
    each(elr_el1, elr_el1) each(spsr_el1, spsr_el1) each(vbar_el1, vbar_el1)                       \
    each(sctlr_el1, sctlr_el1) each(mair_el1, mair_el1) each(contextidr_el1, contextidr_el1)       \
    each(tpidr_el1, tpidr_el1) each(tpidr_el0, tpidr_el0) each(tpidrro_el0, tpidrro_el0)           \
    each(cntp_cval, cntp_cval_el0) each(cntp_ctl, cntp_ctl_el0) each(cntv_cval, cntv_cval_el0)     \
    each(cntv_ctl, cntv_ctl_el0) each(vttbr, vttbr_el2) each(vtcr, vtcr_el2)                       \
    each(mpidr, vmpidr_el2) each(gic_lrs[0], ich_lr0_el2) each(gic_vmcr, ich_vmcr_el2)             \
    each(gic_hcr, ich_hcr_el2)
#define SAVE(field, name) context->field = READ_REGISTER(name);
#define LOAD(field, name) WRITE_REGISTER(name, context->field);

_Static_assert(GIC_LIST_REGISTERS == 1, "CONTEXT has each list register");

static void save(struct realm_context *context)
{
    CONTEXT(SAVE)
}

static void load(const struct realm_context *context, uint64_t hcr)
{
    CONTEXT(LOAD)
    WRITE_REGISTER(hcr_el2, hcr);
    EXECUTE("isb");
}

struct trap platform_run_realm(struct realm_context *context)
{
    WRITE_REGISTER(icc_sre_el2, SRE_EVERYWHERE);
    WRITE_REGISTER(cnthctl_el2, CNTHCTL_PHYSICAL_TIMER);
    WRITE_REGISTER(cntvoff_el2, 0);

    /* EL3 leaves the Host's EL1 in place. */
    struct realm_context host;
    save(&host);
    load(context, context->hcr | HCR_ROUTED_FAULTS);
    const unsigned stop = enter_realm(context->x);
    const struct trap trap = {
        .irq = stop == STOP_IRQ,
        .fiq = stop == STOP_FIQ,
        .serror = stop == STOP_SERROR,
        .esr = READ_REGISTER(esr_el2),
        .far = READ_REGISTER(far_el2),
        .hpfar = READ_REGISTER(hpfar_el2),
    };
    save(context);
    load(&host, 0);
    return trap;
}
