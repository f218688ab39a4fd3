#include "rmm/processor.h"

#include <string.h>

#include "rmm/realm.h"
#include "rmm/syndrome.h"

enum { HCR_VM = 1 << 0, HCR_ROUTING = 7 << 3, HCR_TWI = 1 << 13, HCR_TWE = 1 << 14 };
enum { HCR_TID3 = 1 << 18, HCR_TSC = 1 << 19, HCR_TIDCP = 1 << 20 };
enum { HCR_FB = 1 << 9, HCR_BSU_INNER = 1 << 10 };
#define HCR_RW (UINT64_C(1) << 31)

#define PSTATE_OWN_STACK UINT64_C(0x1)
#define PSTATE_MASKED_AT_EL1 UINT64_C(0x3c5)
#define PSTATE_PAN (UINT64_C(1) << 22)
#define PSTATE_KEPT (UINT64_C(0xf1000000) | PSTATE_PAN) /* NZCV and DIT too */
#define SCTLR_KEEPS_PAN (UINT64_C(1) << 23)
#define MPIDR_RES1 (UINT64_C(1) << 31)
#define OWN_STACK_VECTOR 0x200

#define WAIT_KIND UINT64_C(0x3)
#define WAIT_HAS_TIMEOUT UINT64_C(0x2)
#define OPERAND (UINT64_C(0x1f) << 5)
#define IS_READ UINT64_C(0x1)
#define SHOWN_OF_ERROR (ESR_CLASS | UINT64_C(0x1001e3f)) /* IDS, AET, EA and the status */

#define ENCODING(op0, op1, crn, crm, op2)                                                          \
    ((op0) << 20 | (op2) << 17 | (op1) << 14 | (crn) << 10 | (crm) << 1)

#define PFR0_HIDDEN UINT64_C(0xf00f00000000) /* AMU and SVE */
#define DFR0_HIDDEN UINT64_C(0xf00f00f0f000) /* TraceBuffer, PMSVer, WRPs and BRPs */

void processor_reset(struct rec *rec, uint64_t pc)
{
    memset(rec->context.x, 0, sizeof rec->context.x);
    rec->context.pc = pc;
    rec->context.pstate = PSTATE_MASKED_AT_EL1;
    /* The interface has the fourth affinity field in bits 31:24, and the architecture in 39:32. */
    rec->context.mpidr = MPIDR_RES1 | rec->mpidr >> 24 << 32 | (rec->mpidr & 0xffffff);
}

void processor_enter(struct realm_context *context, const uint64_t *entry)
{
    context->hcr = HCR_VM | HCR_ROUTING | HCR_TID3 | HCR_TSC | HCR_TIDCP | HCR_FB | HCR_BSU_INNER | HCR_RW;
    if (entry[ENTRY_FLAGS] & ENTRY_FLAG_TRAP_WFI)
        context->hcr |= HCR_TWI;
    if (entry[ENTRY_FLAGS] & ENTRY_FLAG_TRAP_WFE)
        context->hcr |= HCR_TWE;
}

void processor_exit(const struct realm_context *context, uint64_t *exit)
{
    exit[EXIT_CNTP_CTL] = context->cntp_ctl;
    exit[EXIT_CNTP_CVAL] = context->cntp_cval;
    exit[EXIT_CNTV_CTL] = context->cntv_ctl;
    exit[EXIT_CNTV_CVAL] = context->cntv_cval;
}

void processor_take_exception(struct realm_context *context, uint64_t esr)
{
    context->esr_el1 = esr | ESR_LONG_INSTRUCTION;
    context->elr_el1 = context->pc;
    context->spsr_el1 = context->pstate;
    context->pc = context->vbar_el1 + (context->pstate & PSTATE_OWN_STACK ? OWN_STACK_VECTOR : 0);
    context->pstate = (context->pstate & PSTATE_KEPT) | PSTATE_MASKED_AT_EL1;
    if (!(context->sctlr_el1 & SCTLR_KEEPS_PAN))
        context->pstate |= PSTATE_PAN;
}

static unsigned operand_number(uint64_t esr)
{
    return (unsigned)((esr & OPERAND) >> 5);
}

static uint64_t operand(const struct realm_context *context, uint64_t esr)
{
    return operand_number(esr) == ZERO_REGISTER ? 0 : context->x[operand_number(esr)];
}

enum destination processor_handle_wait(struct rec *rec, uint64_t esr, uint64_t *exit)
{
    exit[EXIT_ESR] = esr & (ESR_CLASS | WAIT_KIND);
    if (esr & WAIT_HAS_TIMEOUT)
        exit[EXIT_GPRS] = operand(&rec->context, esr);
    rec->context.pc += INSTRUCTION_SIZE;
    return TO_HOST;
}

enum destination processor_handle_hvc(struct rec *rec)
{
    processor_take_exception(&rec->context, 0);
    return TO_REALM;
}

/* Every register but these two reads as zero. */
static uint64_t emulated_value(const struct rec *rec, uint64_t encoding)
{
    const struct realm *realm = realm_of(rec->rd);
    if (encoding == ENCODING(3, 0, 0, 4, 0))
        return ID_AA64PFR0 & ~PFR0_HIDDEN;
    if (encoding == ENCODING(3, 0, 0, 5, 0))
        return (ID_AA64DFR0 & ~DFR0_HIDDEN) | realm->watchpoints << 20 | realm->breakpoints << 12;
    return 0;
}

enum destination processor_handle_register(struct rec *rec, uint64_t esr, uint64_t *exit)
{
    /* Those with a CRn of 11 or 15 are the implementation's own. */
    if ((esr & ENCODING(3, 0, 11, 0, 0)) == ENCODING(3, 0, 11, 0, 0)) {
        processor_take_exception(&rec->context, 0);
        return TO_REALM;
    }
    rec->context.pc += INSTRUCTION_SIZE;

    /* Only the Host can send an interrupt to another REC, or deactivate one there. */
    if ((esr & ENCODING(3, 7, 15, 15, 0)) == ENCODING(3, 0, 12, 11, 0)) {
        exit[EXIT_ESR] = esr & ~OPERAND;
        exit[EXIT_GPRS] = operand(&rec->context, esr);
        return TO_HOST;
    }
    if (esr & IS_READ && operand_number(esr) != ZERO_REGISTER)
        rec->context.x[operand_number(esr)] = emulated_value(rec, esr & ENCODING(3, 7, 15, 15, 7));
    return TO_REALM;
}

enum destination processor_handle_error(uint64_t esr, uint64_t *exit)
{
    exit[EXIT_REASON] = EXIT_SERROR;
    exit[EXIT_ESR] = esr & SHOWN_OF_ERROR;
    return TO_HOST;
}
