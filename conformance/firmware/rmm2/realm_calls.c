/* Where a Realm's calls differ from 1.0's. Some are 1.0's with their arguments adjusted. */
#include "rmm/rsi.h"
#include "rmm2/commands.h"
#include "rmm2/devices/consent.h"
#include "rmm2/realms.h"

static enum destination rsi_version(struct rec *rec)
{
    uint64_t wanted = rec->context.x[1];
    if (wanted != RSI_VERSION_1_0 && wanted != RSI_VERSION_1_1)
        return answer(rec, RSI_ERROR_INPUT, RSI_VERSION_1_1, RSI_VERSION_1_1);
    return answer(rec, RSI_SUCCESS, wanted, RSI_VERSION_1_1);
}

static enum destination rsi_features(struct rec *rec)
{
    bool has_devices = rec->context.x[1] == 0 && realm2_of(rec->rd)->allows_devices;
    return answer(rec, RSI_SUCCESS, has_devices ? RSI_FEATURE_DEVICES : 0, 0);
}

/* What is hashed always has the full size. The answer clears the registers that this changes. */
static void pad_extension(uint64_t *x)
{
    const size_t full = MEASUREMENT_WORDS * sizeof *x;
    if (x[2] < full) {
        memset((char *)&x[3] + x[2], 0, full - x[2]);
        x[2] = full;
    }
}

enum destination rsi_handle_call(struct rec *rec, uint64_t *exit)
{
    uint64_t *x = rec->context.x;
    switch (FUNCTION_ID(x[0])) {
    case RSI_VERSION:
        return rsi_version(rec);
    case RSI_FEATURES:
        return rsi_features(rec);
    case RSI_VDEV_GET_INFO:
    case RSI_VDEV_VALIDATE_MAPPING:
    case RSI_VDEV_DMA_ENABLE:
    case RSI_VDEV_DMA_DISABLE:
        return device_call_begin(rec, exit);
    case RSI_MEASUREMENT_EXTEND:
        pad_extension(x);
        break;
    case RSI_IPA_STATE_SET:
        if (x[3] == RIPAS_EMPTY) /* Only a change to RAM needs the Realm's consent. */
            x[4] = RSI_CHANGE_DESTROYED;
        break;
    }
    uint64_t status = absent_rsi_status(FUNCTION_ID(x[0]));
    return status == SMC_UNKNOWN ? rsi_handle_common_call(rec, exit) : answer(rec, status, 0, 0);
}
