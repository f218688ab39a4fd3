/*
 * The messages of each operation of the mock app. What is cached, and which result each outcome has,
 * follow TF-RMM's own app, so that the RMM is told nothing that it could not be told there.
 */
#include "glue.h"

#if GLUE_RMI == 2
#include "device_app.h"

#include <app_common.h>
#include <app_services.h>
#include <string.h>

#define CACHE_RESPONSE RMI_DEV_COMM_EXIT_FLAGS_RSP_CACHE_BIT
#define CACHE_BOTH (CACHE_RESPONSE | RMI_DEV_COMM_EXIT_FLAGS_REQ_CACHE_BIT)

enum { SUB_STREAMS = 3 };
enum direction { TRANSMIT, RECEIVE };

static bool open_session(struct device_app *app)
{
    app->has_session = true;
    return true;
}

static bool close_session(struct device_app *app)
{
    app->has_session = false;
    return true;
}

/* These reach the stock monitor, which agrees to each. */
static bool tell_root_port(struct device_app *app, unsigned long service, uint8_t slot, enum direction direction)
{
    const struct service_rp_ide_op_struct stream = {
        .ecam_addr = app->device.ecam_addr, .rp_id = (uint16_t)app->root_port, .ide_sid = app->ide_stream};
    memcpy(app->shared_page, &stream, sizeof stream);
    for (unsigned sub_stream = 0; sub_stream < SUB_STREAMS; sub_stream++)
        if (call_app_service(service, app->instance, slot, direction, sub_stream, 0) != 0)
            return false;
    return true;
}

static bool use_key_slot(struct device_app *app, uint8_t slot)
{
    const bool is_in_use = tell_root_port(app, APP_SERVICE_RP_IDE_KEY_PROGRAM, slot, RECEIVE) &&
                           tell_root_port(app, APP_SERVICE_RP_IDE_KEY_PROGRAM, slot, TRANSMIT) &&
                           tell_root_port(app, APP_SERVICE_RP_IDE_KEY_SET_GO, slot, RECEIVE) &&
                           tell_root_port(app, APP_SERVICE_RP_IDE_KEY_SET_GO, slot, TRANSMIT);
    if (is_in_use) {
        app->key_slot = slot;
        app->has_had_keys = true;
    }
    return is_in_use;
}

static bool set_keys(struct device_app *app)
{
    return use_key_slot(app, 0);
}

static bool renew_keys(struct device_app *app)
{
    return use_key_slot(app, !app->key_slot);
}

static bool stop_transmitting(struct device_app *app)
{
    return tell_root_port(app, APP_SERVICE_RP_IDE_KEY_SET_STOP, app->key_slot, TRANSMIT);
}

static bool stop_receiving(struct device_app *app)
{
    return tell_root_port(app, APP_SERVICE_RP_IDE_KEY_SET_STOP, app->key_slot, RECEIVE);
}

/* What a device gives when it locks a function, and wants back to start it. */
struct nonce {
    uint64_t function, serial;
};

static bool give_nonce(struct device_app *app)
{
    struct dev_assign_tdisp_params *result = &app->answer.dev_assign_op_params.tdisp_params;
    const struct nonce nonce = {app->function.tdi_id, ++app->locks};
    memcpy(result->start_interface_nonce_buffer, &nonce, sizeof nonce);
    result->nonce_is_output = true;
    return true;
}

static bool check_nonce(struct device_app *app)
{
    struct nonce nonce;
    memcpy(&nonce, app->function.start_interface_nonce_buffer, sizeof nonce);
    return app->function.nonce_ptr_is_valid && nonce.function == app->function.tdi_id && nonce.serial;
}

#define DIALOGUE(name, ...) static const struct exchange name[] = {__VA_ARGS__, {0}}
#define PLAIN(...) {.kind = KIT_MESSAGE_PDEV, __VA_ARGS__}
#define SECURE(message, ...) {.kind = KIT_MESSAGE_##message, .in_session = true, __VA_ARGS__}
#define KEEPS(flags, name) .cache_flags = flags, .object = RMI_DEV_COMM_OBJECT_##name

static const struct exchange nothing[] = {{0}};

DIALOGUE(connection, PLAIN(KEEPS(CACHE_BOTH, VCA), .digest = CACHE_TYPE_VCA),
         PLAIN(KEEPS(CACHE_RESPONSE, CERTIFICATE), .digest = CACHE_TYPE_CERT));
DIALOGUE(session, PLAIN(.then = open_session));
DIALOGUE(farewell, SECURE(PDEV, .then = close_session, .failure = FAILURE_IS_KEPT),
         PLAIN(KEEPS(CACHE_BOTH, VCA), .failure = FAILURE_IS_DROPPED));

DIALOGUE(stream_start, SECURE(PDEV, .then = set_keys));
DIALOGUE(stream_refresh, SECURE(PDEV, .then = renew_keys));
DIALOGUE(stream_stop, SECURE(PDEV, .then = stop_transmitting, .failure = FAILURE_IS_DROPPED),
         SECURE(PDEV, .then = stop_receiving, .failure = FAILURE_IS_DROPPED));

DIALOGUE(lock, SECURE(LOCK, .then = give_nonce));
DIALOGUE(start, SECURE(START, .then = check_nonce));
DIALOGUE(stop, SECURE(STOP, .failure = FAILURE_IS_DROPPED));
DIALOGUE(report, SECURE(REPORT, KEEPS(CACHE_RESPONSE, INTERFACE_REPORT), .digest = CACHE_TYPE_INTERFACE_REPORT));
DIALOGUE(measurements, SECURE(MEASUREMENTS, KEEPS(CACHE_BOTH, MEASUREMENTS), .digest = CACHE_TYPE_MEAS));

const struct exchange *glue_dialogue_for(struct device_app *app, unsigned long function)
{
    app->function = app->given.dev_assign_op_params.tdisp_params;
    switch (function) {
    case DEVICE_ASSIGN_APP_FUNC_ID_CONNECT_INIT:
        return connection;
    case DEVICE_ASSIGN_APP_FUNC_ID_SECURE_SESSION:
        return session;
    case DEVICE_ASSIGN_APP_FUNC_ID_STOP_CONNECTION:
        return app->has_session ? farewell : farewell + 1;
    case DEVICE_ASSIGN_APP_FUNC_ID_IDE_SETUP:
        app->has_stream = app->device.has_ide;
        return app->has_stream ? stream_start : nothing;
    case DEVICE_ASSIGN_APP_FUNC_ID_IDE_REFRESH:
        return app->has_stream ? stream_refresh : NULL;
    case DEVICE_ASSIGN_APP_FUNC_ID_IDE_DISCONNECT:
        app->has_stream &= !app->has_had_keys;
        return app->has_had_keys ? stream_stop : nothing;
    case DEVICE_ASSIGN_APP_FUNC_ID_VDM_TDISP_LOCK:
        return lock;
    case DEVICE_ASSIGN_APP_FUNC_ID_VDM_TDISP_START:
        return app->has_stream ? start : NULL;
    case DEVICE_ASSIGN_APP_FUNC_ID_VDM_TDISP_STOP:
        return stop;
    case DEVICE_ASSIGN_APP_FUNC_ID_VDM_TDISP_REPORT:
        return report;
    case DEVICE_ASSIGN_APP_FUNC_ID_GET_MEASUREMENTS:
        app->function.tdi_id = glue_mapped_function();
        return measurements;
    default:
        kit_panic("the firmware asked its app for devices for an unknown function");
    }
}
#endif
