/*
 * Linked with the reference RMM, this folder takes the other choice wherever the specification
 * leaves one. The result must conform too, which guards the judge against false alarms.
 */
#include "el3/monitor.h"
#include "rmm/design.h"
#include "rmm/realm.h"
#include "rmm/rmi.h"
#include "rmm/syndrome.h"

#define NEWER_VERSION (INTERFACE_VERSION + 2)
#define UNDEFINED_RESULT UINT64_C(0xbad)

/* By its run page. */
static uint64_t rec_entered[MEMORY_GRANULES];

static void fill_with_noise(struct granule *granule)
{
    static uint64_t state = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t *words = granule_contents(granule);
    for (size_t i = 0; i < GRANULE_SIZE / sizeof *words; i++)
        words[i] = state = state * UINT64_C(6364136223846793005) + 1;
}

static uint64_t undelegate(uint64_t pa)
{
    struct granule *granule = granule_claim(pa, GRANULE_DELEGATED);
    if (granule) {
        fill_with_noise(granule);
        granule_unlock(granule);
    }
    return rmi_granule_undelegate(pa);
}

/* Reports a walk that stops short before an address that is not aligned. */
static uint64_t create_unknown(uint64_t rd_pa, uint64_t data_pa, uint64_t ipa)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (rd && rtt_is_protected(&realm_of(rd)->tree, ipa)) {
        struct rtt_cursor leaf = realm_unlock_and_walk(rd, ipa, RTT_PAGE_LEVEL);
        granule_unlock(leaf.table);
        if (leaf.level < RTT_PAGE_LEVEL)
            return rmi_error_rtt(leaf.level);
    } else if (rd) {
        granule_unlock(rd);
    }
    struct granule *data = granule_claim(data_pa, GRANULE_DELEGATED);
    if (data) {
        fill_with_noise(data);
        granule_unlock(data);
    }
    return rmi_data_create_unknown(rd_pa, data_pa, ipa);
}

static uint64_t version(uint64_t wanted, uint64_t *out)
{
    bool known = wanted >= INTERFACE_VERSION && wanted <= NEWER_VERSION;
    out[1] = known ? wanted : NEWER_VERSION;
    out[2] = NEWER_VERSION;
    return known ? RMI_SUCCESS : RMI_ERROR_INPUT;
}

uint64_t design_host_call(const uint64_t *x, uint64_t *out)
{
    uint32_t function = FUNCTION_ID(x[0]);
    switch (function) {
    case RMI_VERSION:
        return version(x[1], out);
    case RMI_GRANULE_UNDELEGATE:
        return undelegate(x[1]);
    case RMI_DATA_CREATE_UNKNOWN:
        return create_unknown(x[1], x[2], x[3]);
    case RMI_DATA_CREATE: /* It ignores the spare bits of its flags. */
        return rmi_data_create(x[1], x[2], x[3], x[4], x[5] & RMI_MEASURE_CONTENT);
    case RMI_REC_ENTER:
        if (is_delegable_granule(x[2]))
            rec_entered[granule_number(x[2])] = x[1];
        break;
    }

    uint64_t status = rmi_dispatch(x, out);
    if (function == RMI_RTT_READ_ENTRY && status == RMI_SUCCESS && out[2] == RMI_TABLE)
        out[4] = RIPAS_DESTROYED;
    if (status != RMI_SUCCESS &&
        (function == RMI_RTT_READ_ENTRY || function == RMI_RTT_FOLD || function == RMI_REC_AUX_COUNT))
        out[1] = UNDEFINED_RESULT;
    return status;
}

/* An emulated store shows its whole register. */
bool design_write_exit(uint64_t run_pa, const uint64_t exit[EXIT_WORDS])
{
    uint64_t shown[EXIT_WORDS];
    for (size_t i = 0; i < EXIT_WORDS; i++)
        shown[i] = exit[i];
    struct granule *granule = granule_claim(rec_entered[granule_number(run_pa)], GRANULE_REC);
    if (granule) {
        const struct rec *rec = rec_of(granule);
        uint64_t esr = rec->abort.trap.esr;
        if (rec_is_running(granule) && rec->abort.may_emulate && esr & ESR_WRITE &&
            esr_register(esr) != ZERO_REGISTER)
            shown[EXIT_GPRS] = rec->context.x[esr_register(esr)];
        granule_unlock(granule);
    }
    return write_exit(run_pa, shown);
}
