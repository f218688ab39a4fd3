/* The other choices among a Realm's calls. */
#include "rmm/design.h"
#include "rmm/realm.h"
#include "rmm/rsi.h"

enum { PIECE_LIMIT = 48, PIECES_AT_ONCE = 20, SPARE_TOKEN_BYTES = 1000 };
#define NEWER_PSCI (PSCI_VERSION_NUMBER + 1)

enum power { ABSENT, OFF, ON };

static enum power power_of(const struct rec *caller, uint64_t mpidr)
{
    enum power found = ABSENT;
    for (uint64_t number = 0; number < MEMORY_GRANULES; number++) {
        const uint64_t pa = numbered_granule(number);
        struct granule *granule = granule_claim(pa, GRANULE_REC);
        if (!granule)
            continue;
        if (rec_of(granule)->rd == caller->rd && rec_of(granule)->mpidr == mpidr)
            found = rec_of(granule)->runnable ? ON : OFF;
        granule_unlock(granule);
    }
    return found;
}

/* An extension is padded with zeros to its full size. */
static void pad_extension(uint64_t *x)
{
    const size_t full = MEASUREMENT_WORDS * sizeof *x;
    if (x[2] < full) {
        memset((char *)&x[3] + x[2], 0, full - x[2]);
        x[2] = full;
    }
}

/* A small buffer is filled in part. */
static enum destination continue_token(struct rec *rec, uint64_t *exit)
{
    uint64_t *x = rec->context.x, size = x[3];
    if (size > PIECE_LIMIT && size < PIECE_LIMIT * PIECES_AT_ONCE && x[2] + size <= GRANULE_SIZE)
        x[3] = PIECE_LIMIT;
    enum destination next = rsi_token_continue(rec, exit);
    if (next == TO_HOST)
        x[3] = size;
    return next;
}

enum destination design_handle_call(struct rec *rec, uint64_t *exit)
{
    uint64_t *x = rec->context.x;
    const uint64_t x1 = x[1], x2 = x[2], x3 = x[3];
    uint32_t function = FUNCTION_ID(x[0]);
    switch (function) {
    case PSCI_VERSION:
        return answer_plainly(rec, NEWER_PSCI);
    case PSCI_CPU_SUSPEND:
    case PSCI_CPU_ON:
    case PSCI_AFFINITY_INFO: /* These are the 32-bit forms. */
        return answer_plainly(rec, PSCI_NOT_SUPPORTED);
    case PSCI_AFFINITY_INFO | SMC_64:
        if (x2 != 0 || power_of(rec, x1) == ABSENT)
            return answer_plainly(rec, PSCI_INVALID_PARAMS);
        return answer_plainly(rec, power_of(rec, x1) == ON ? PSCI_AFFINITY_ON : PSCI_AFFINITY_OFF);
    case PSCI_CPU_ON | SMC_64:
        if (power_of(rec, x1) == ON)
            return answer_plainly(rec, PSCI_ALREADY_ON);
        break;
    case RSI_MEASUREMENT_EXTEND:
        pad_extension(x);
        break;
    case RSI_ATTESTATION_TOKEN_CONTINUE:
        return continue_token(rec, exit);
    }

    enum destination next = rsi_handle_call(rec, exit);
    if (function == RSI_IPA_STATE_GET && x[0] == RSI_SUCCESS)
        x[1] = x1 + GRANULE_SIZE;
    if (function == RSI_ATTESTATION_TOKEN_INIT)
        x[1] += SPARE_TOKEN_BYTES;
    if (next == TO_HOST && (function == (PSCI_CPU_ON | SMC_64) || function == (PSCI_CPU_SUSPEND | SMC_64))) {
        exit[EXIT_GPRS + 1] = x1;
        exit[EXIT_GPRS + 2] = x2;
        exit[EXIT_GPRS + 3] = x3;
    }
    return next;
}
