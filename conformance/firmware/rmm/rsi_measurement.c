/* Commands that read and extend a Realm's measurements. */
#include <string.h>

#include "rmm/realm.h"
#include "rmm/rsi.h"

enum destination rsi_measurement_read(struct rec *rec)
{
    uint64_t slot = rec->context.x[1];
    if (slot >= MEASUREMENT_SLOTS) /* index_bound */
        return answer(rec, RSI_ERROR_INPUT, 0, 0);

    /* The one call whose results go beyond x3. */
    answer(rec, RSI_SUCCESS, 0, 0);
    const struct measurements *measurements = &realm_lock(rec->rd)->measurements;
    memcpy(&rec->context.x[1], measurements->slots[slot], sizeof measurements->slots[slot]);
    granule_unlock(rec->rd);
    return TO_REALM;
}

enum destination rsi_measurement_extend(struct rec *rec)
{
    const uint64_t *x = rec->context.x;
    uint64_t slot = x[1], size = x[2];
    if (slot == INITIAL_SLOT || slot >= MEASUREMENT_SLOTS) /* index_bound */
        return answer(rec, RSI_ERROR_INPUT, 0, 0);
    if (size > MEASUREMENT_WORDS * sizeof *x) /* size_bound */
        return answer(rec, RSI_ERROR_INPUT, 0, 0);

    measure_extension(&realm_lock(rec->rd)->measurements, (unsigned)slot, &x[3], size);
    granule_unlock(rec->rd);
    return answer(rec, RSI_SUCCESS, 0, 0);
}
