#include "rmm/gic.h"

#include <string.h>

#include "rmm/interface.h"

#define HCR_ENABLE UINT64_C(1)
#define HCR_HOST_CONTROLS UINT64_C(0x40fe) /* the maintenance interrupt enables, and TDIR */
#define HCR_EOI_COUNT (UINT64_C(0x1f) << 27)

#define LR_STATE (UINT64_C(3) << 62)
#define LR_HARDWARE (UINT64_C(1) << 61)
#define LR_PHYSICAL_ID (UINT64_C(0x1fff) << 32)
#define LR_EOI (UINT64_C(1) << 41) /* within the physical ID, when that is unused */

enum { LAST_SPI = 1019, FIRST_LPI = 8192, LAST_LPI = 0xffff };

/* A Realm must not be tied to a physical interrupt, which it could then deactivate. */
static bool is_purely_virtual(uint64_t lr)
{
    return !(lr & LR_PHYSICAL_ID & ~LR_EOI);
}

static bool is_interrupt(uint32_t id)
{
    return id <= LAST_SPI || (id >= FIRST_LPI && id <= LAST_LPI);
}

bool gic_entry_is_valid(const uint64_t *entry)
{
    if (entry[ENTRY_GICV3_HCR] & ~HCR_HOST_CONTROLS)
        return false;

    const uint64_t *lrs = &entry[ENTRY_GICV3_LRS];
    for (unsigned i = 0; i < GIC_LIST_REGISTERS; i++) {
        if (lrs[i] & LR_HARDWARE)
            return false;
        if (!(lrs[i] & LR_STATE))
            continue;
        if (!is_purely_virtual(lrs[i]) || !is_interrupt((uint32_t)lrs[i]))
            return false;
        /* The GIC's behaviour is unpredictable if an interrupt is listed twice. */
        for (unsigned j = 0; j < i; j++)
            if (lrs[j] & LR_STATE && (uint32_t)lrs[j] == (uint32_t)lrs[i])
                return false;
    }
    return true;
}

void gic_enter(struct realm_context *context, const uint64_t *entry)
{
    context->gic_hcr = entry[ENTRY_GICV3_HCR] | HCR_ENABLE;
    memcpy(context->gic_lrs, &entry[ENTRY_GICV3_LRS], sizeof context->gic_lrs);
}

void gic_exit(const struct realm_context *context, uint64_t *exit)
{
    exit[EXIT_GICV3_HCR] = context->gic_hcr & (HCR_HOST_CONTROLS | HCR_EOI_COUNT);
    exit[EXIT_GICV3_VMCR] = context->gic_vmcr;
    memcpy(&exit[EXIT_GICV3_LRS], context->gic_lrs, sizeof context->gic_lrs);
}
