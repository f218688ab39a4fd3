#include "instruction.h"

#include "port.h"
#include "syndrome.h"

#define ENCODING(op0, op1, crn, crm, op2)                                                          \
    ((op0) << 20 | (op2) << 17 | (op1) << 14 | (crn) << 10 | (crm) << 1)

enum { INSTRUCTION_SIZE = 4, ZERO_REGISTER = 31 };
enum { HCR_FMO = 1 << 3, HCR_IMO = 1 << 4, HCR_TWI = 1 << 13, HCR_TWE = 1 << 14 };
enum { HCR_TID3 = 1 << 18, HCR_TIDCP = 1 << 20, ICH_HCR_TDIR = 1 << 14 };

/* What an access that should have trapped finds: every feature, and so more than a Realm has. */
#define BARE_HARDWARE UINT64_C(0x1111111111111111)

/* A register that the Realm reaches by itself: these bits of one of the CPU's, from `shift` on. */
static const struct view {
    uint32_t encoding;
    enum kit_register within;
    uint64_t bits;
    unsigned shift;
    bool read_only;
} views[] = {
    {ENCODING(3, 0, 4, 2, 0), KIT_SPSR_EL2, 0x1, 0, false},
    {ENCODING(3, 0, 4, 2, 2), KIT_SPSR_EL2, 0xc, 0, true},
    {ENCODING(3, 0, 4, 2, 3), KIT_SPSR_EL2, 1 << 22, 0, false},
    {ENCODING(3, 0, 4, 2, 4), KIT_SPSR_EL2, 1 << 23, 0, false},
    {ENCODING(3, 3, 4, 2, 0), KIT_SPSR_EL2, 0xf0000000, 0, false},
    {ENCODING(3, 3, 4, 2, 1), KIT_SPSR_EL2, 0x3c0, 0, false},
    {ENCODING(3, 3, 4, 2, 5), KIT_SPSR_EL2, 1 << 24, 0, false},
    {ENCODING(3, 0, 0, 0, 5), KIT_VMPIDR_EL2, UINT64_MAX, 0, true},
    {ENCODING(3, 0, 4, 6, 0), KIT_ICH_VMCR_EL2, 0xff, 24, false},
    {ENCODING(3, 0, 12, 12, 6), KIT_ICH_VMCR_EL2, 0x1, 0, false},
    {ENCODING(3, 0, 12, 12, 7), KIT_ICH_VMCR_EL2, 0x1, 1, false},
    {ENCODING(3, 0, 1, 0, 0), KIT_SCTLR_EL1, UINT64_MAX, 0, false},
    {ENCODING(3, 0, 12, 0, 0), KIT_VBAR_EL1, ~UINT64_C(0x7ff), 0, false},
    {ENCODING(3, 0, 4, 0, 0), KIT_SPSR_EL1, UINT64_MAX, 0, false},
    {ENCODING(3, 0, 10, 2, 0), KIT_MAIR_EL1, UINT64_MAX, 0, false},
    {ENCODING(3, 0, 13, 0, 1), KIT_CONTEXTIDR_EL1, UINT32_MAX, 0, false},
    {ENCODING(3, 0, 13, 0, 4), KIT_TPIDR_EL1, UINT64_MAX, 0, false},
    {ENCODING(3, 3, 13, 0, 2), KIT_TPIDR_EL0, UINT64_MAX, 0, false},
    {ENCODING(3, 3, 13, 0, 3), KIT_TPIDRRO_EL0, UINT64_MAX, 0, false},
    {ENCODING(3, 3, 14, 2, 1), KIT_CNTP_CTL_EL0, 0x3, 0, false},
    {ENCODING(3, 3, 14, 2, 2), KIT_CNTP_CVAL_EL0, UINT64_MAX, 0, false},
    {ENCODING(3, 3, 14, 3, 1), KIT_CNTV_CTL_EL0, 0x3, 0, false},
    {ENCODING(3, 3, 14, 3, 2), KIT_CNTV_CVAL_EL0, UINT64_MAX, 0, false},
};

static uint64_t *cpu_register(enum kit_register which)
{
    return port.rmm->system_register(which);
}

/* Of a register that has no view. One that the kit does not know always traps. */
static bool register_traps(uint32_t encoding)
{
    uint64_t hcr = *cpu_register(KIT_HCR_EL2);
    uint32_t block = encoding & ENCODING(3, 7, 15, 8, 0), row = encoding & ENCODING(3, 0, 15, 0, 0);
    if (block == ENCODING(3, 0, 0, 0, 0) && encoding & ENCODING(0, 0, 0, 7, 0))
        return hcr & HCR_TID3;
    if (row == ENCODING(3, 0, 11, 0, 0) || row == ENCODING(3, 0, 15, 0, 0))
        return hcr & HCR_TIDCP;
    if (encoding == ENCODING(3, 0, 12, 11, 1))
        return *cpu_register(KIT_ICH_HCR_EL2) & ICH_HCR_TDIR;
    if (encoding >= ENCODING(3, 0, 12, 11, 5) &&
        (encoding & ~ENCODING(0, 0, 0, 0, 7)) == ENCODING(3, 0, 12, 11, 0))
        return hcr & (HCR_IMO | HCR_FMO);
    return true;
}

static bool access_traps(uint64_t esr, uint64_t *x)
{
    uint32_t encoding = esr & ENCODING(3, 7, 15, 15, 7);
    bool read = esr & 1;
    uint64_t zero = 0, number = esr >> 5 & 0x1f;
    uint64_t *operand = number == ZERO_REGISTER ? &zero : &x[number];

    for (const struct view *view = views; view < views + sizeof views / sizeof *views; view++) {
        if (view->encoding != encoding)
            continue;
        uint64_t *whole = cpu_register(view->within);
        if (read)
            *operand = *whole >> view->shift & view->bits;
        else if (!view->read_only)
            *whole = (*whole & ~(view->bits << view->shift)) | (*operand & view->bits) << view->shift;
        return false;
    }
    if (register_traps(encoding))
        return true;
    if (read)
        *operand = BARE_HARDWARE;
    return false;
}

bool instruction_traps(uint64_t esr, uint64_t x[KIT_REGISTERS])
{
    bool traps = true;
    if (SYNDROME_CLASS(esr) == CLASS_WAIT)
        traps = *cpu_register(KIT_HCR_EL2) & (esr & 1 ? HCR_TWE : HCR_TWI);
    else if (SYNDROME_CLASS(esr) == CLASS_SYSTEM_REGISTER)
        traps = access_traps(esr, x);
    /* An HVC returns to the next instruction. */
    if (!traps || SYNDROME_CLASS(esr) == CLASS_HVC)
        *cpu_register(KIT_ELR_EL2) += INSTRUCTION_SIZE;
    return traps;
}
