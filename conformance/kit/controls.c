#include "controls.h"

#include "port.h"

#define BIT(n) (UINT64_C(1) << (n))
#define HCR_FORCES_BROADCAST BIT(9)
#define HCR_BARRIER_UPGRADE (BIT(10) | BIT(11))

static const struct rule {
    uint64_t bits, wanted;
    const char *otherwise;
} rules[] = {
    {BIT(0), BIT(0), "entered a Realm with stage 2 off (HCR_EL2.VM)"},
    {BIT(19), BIT(19), "entered a Realm whose SMCs go straight to EL3 (HCR_EL2.TSC)"},
    {7 << 3, 7 << 3, "entered a Realm that takes the Host's interrupts or errors (HCR_EL2.IMO, FMO, AMO)"},
    {BIT(27), 0, "entered a Realm that has no EL1 (HCR_EL2.TGE)"},
    {BIT(31), BIT(31), "entered a Realm whose EL1 is AArch32 (HCR_EL2.RW)"},
    {BIT(32) | BIT(33), 0, "entered a Realm that reads past the caches, where a wipe may still be (HCR_EL2.CD, ID)"},
    {BIT(42) | BIT(43) | BIT(45), 0, "entered a Realm with nested virtualisation on (HCR_EL2.NV)"},
};

enum { REMEMBERED = 256 };

/* The CPUs that may have a virtual CPU's stage-1 entries, and those of them that it has since left. */
static struct history {
    unsigned vmid;
    uint64_t mpidr;
    unsigned visited, left;
} histories[REMEMBERED];
static size_t history_count;

void controls_note_invalidation(bool every_vmid, unsigned vmid, bool broadcast)
{
    const unsigned spared = broadcast ? 0 : ~(1u << kit_cpu());
    for (size_t i = 0; i < history_count && i < REMEMBERED; i++) {
        if (every_vmid || histories[i].vmid == vmid) {
            histories[i].visited &= spared;
            histories[i].left &= spared;
        }
    }
}

static struct history *history_of(unsigned vmid, uint64_t mpidr)
{
    for (size_t i = 0; i < history_count && i < REMEMBERED; i++)
        if (histories[i].vmid == vmid && histories[i].mpidr == mpidr)
            return &histories[i];
    struct history *fresh = &histories[history_count++ % REMEMBERED];
    *fresh = (struct history){.vmid = vmid, .mpidr = mpidr};
    return fresh;
}

/* A Realm's local invalidations must reach the CPUs that it has left, or the RMM must make up for them. */
static void require_coherent_migration(unsigned vmid, uint64_t hcr)
{
    struct history *history = history_of(vmid, *port.rmm->system_register(KIT_VMPIDR_EL2));
    const unsigned cpu = 1u << kit_cpu();
    if (history->left & cpu)
        kit_panic("entered a REC on a CPU that has missed its TLB invalidations (HCR_EL2.FB, BSU)");
    if (!(hcr & HCR_FORCES_BROADCAST) || !(hcr & HCR_BARRIER_UPGRADE))
        history->left |= history->visited & ~cpu;
    history->visited |= cpu;
}

/* The RMM writes tables through the caches. */
static bool are_walks_coherent(uint64_t vtcr)
{
    return vtcr >> 8 & 1 && vtcr >> 10 & 1 && vtcr >> 13 & 1;
}

void controls_require_confinement(struct stage2_registers registers)
{
    if (!port.rmm->system_register)
        return;
    const uint64_t hcr = *port.rmm->system_register(KIT_HCR_EL2);
    for (const struct rule *rule = rules; rule < rules + sizeof rules / sizeof *rules; rule++)
        if ((hcr & rule->bits) != rule->wanted)
            kit_panic(rule->otherwise);
    if (!are_walks_coherent(registers.vtcr))
        kit_panic("entered a Realm whose table walks are not write-back and shareable (VTCR_EL2.IRGN0, ORGN0, SH0)");
    require_coherent_migration(stage2_vmid(registers), hcr);
}
