/* Commands that create and destroy a REC. */
#include <string.h>

#include "rmm/rec.h"
#include "rmm/rmi.h"

uint64_t rmi_rec_aux_count(uint64_t rd_pa, uint64_t *count)
{
    struct granule *rd = granule_claim(rd_pa, GRANULE_RD);
    if (!rd)
        return RMI_ERROR_INPUT;
    granule_unlock(rd);
    *count = REC_AUX_GRANULES;
    return RMI_SUCCESS;
}

static void release_aux(const uint64_t *aux_pa, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        granule_retire(granule_lock(aux_pa[i], GRANULE_REC_AUX));
}

/*
 * aux_align, aux_state, aux_alias. Taken one at a time with no other lock held, they need no
 * sorting, and a granule that is named again is by then in the wrong state.
 */
static bool take_aux(const uint64_t *aux_pa)
{
    for (unsigned i = 0; i < REC_AUX_GRANULES; i++) {
        struct granule *aux = granule_claim(aux_pa[i], GRANULE_DELEGATED);
        if (!aux) {
            release_aux(aux_pa, i);
            return false;
        }
        aux->state = GRANULE_REC_AUX;
        granule_unlock(aux);
    }
    return true;
}

uint64_t rmi_rec_create(uint64_t rd_pa, uint64_t rec_pa, uint64_t params_pa)
{
    uint64_t params[REC_PARAMS_WORDS];
    if (!read_host_buffer(params_pa, params, sizeof params))
        return RMI_ERROR_INPUT;
    if (params[REC_PARAMS_NUM_AUX] != REC_AUX_GRANULES) /* num_aux */
        return RMI_ERROR_INPUT;
    if (!take_aux(&params[REC_PARAMS_AUX]))
        return RMI_ERROR_INPUT;

    struct claim claims[] = {{.pa = rd_pa, .state = GRANULE_RD},
                             {.pa = rec_pa, .state = GRANULE_DELEGATED}};
    uint64_t status = RMI_ERROR_INPUT;
    if (granule_claim_all(claims, 2)) {
        status = rec_check_creation(claims[0].granule, params);
        if (status == RMI_SUCCESS) {
            rec_initialize(claims[0].granule, claims[1].granule, params);
            struct rec *rec = rec_of(claims[1].granule);
            memcpy(rec->aux_pa, &params[REC_PARAMS_AUX], sizeof rec->aux_pa);
        }
        granule_unlock_all(claims, 2);
    }
    if (status != RMI_SUCCESS)
        release_aux(&params[REC_PARAMS_AUX], REC_AUX_GRANULES);
    return status;
}

uint64_t rmi_rec_destroy(uint64_t rec_pa)
{
    struct granule *granule = granule_claim(rec_pa, GRANULE_REC);
    if (!granule)
        return RMI_ERROR_INPUT;
    if (rec_is_running(granule)) {
        granule_unlock(granule);
        return RMI_ERROR_REC;
    }

    const struct rec *rec = rec_of(granule);
    struct granule *rd = rec->rd;
    release_aux(rec->aux_pa, REC_AUX_GRANULES);
    granule_retire(granule);
    /* Last, so that the Realm outlives its REC. Locking the RD here would break the lock order. */
    rd->references--;
    return RMI_SUCCESS;
}
