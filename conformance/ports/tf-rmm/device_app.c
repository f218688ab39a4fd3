/* Carries the mock app's messages through the RMM's own services, yielding for each. */
#include "glue.h"

#if GLUE_RMI == 2
#include "device_app.h"

#include <app_common.h>
#include <app_services.h>
#include <attest_app.h>
#include <string.h>

enum { CERTIFICATE_SLOTS = 8, WORD = sizeof(uint64_t) };
enum progress { DONE, FAILED, YIELDS };

static bool copy(struct device_app *app, unsigned long service, const uint64_t *word, unsigned long pa)
{
    const unsigned long offset = (uintptr_t)word - (uintptr_t)app;
    return call_app_service(service, app->instance, APP_SERVICE_RW_NS_BUF_HEAP, offset, pa, WORD) == 0;
}

static bool write_request(struct device_app *app)
{
    return copy(app, APP_SERVICE_WRITE_TO_NS_BUF, &app->request, app->given.rmi_dev_comm_enter.req_addr);
}

static enum progress send_request(struct device_app *app)
{
    const struct exchange *exchange = app->exchange;
    const uint64_t function = exchange->kind == KIT_MESSAGE_PDEV ? 0 : app->function.tdi_id;
    app->request = exchange->kind | function << KIT_MESSAGE_FUNCTION_SHIFT;
    if ((exchange->in_session && !app->has_session) || !write_request(app))
        return FAILED;

    struct rmi_dev_comm_exit *exit = &app->answer.rmi_dev_comm_exit;
    exit->flags = RMI_DEV_COMM_EXIT_FLAGS_REQ_SEND_BIT;
    exit->protocol = exchange->in_session ? RMI_DEV_COMM_PROTOCOL_SECURE_SPDM : RMI_DEV_COMM_PROTOCOL_SPDM;
    exit->req_len = WORD;
    app->phase = AWAITS_RESPONSE;
    return YIELDS;
}

static void give_digest(struct device_app *app, bool covers_request)
{
    static const size_t sizes[] = {[RMI_HASH_SHA_256] = 32, [RMI_HASH_SHA_384] = 48, [RMI_HASH_SHA_512] = 64};
    uint64_t words[] = {app->request, app->response};
    attest_do_hash(app->device.rmi_hash_algo, words + !covers_request, covers_request ? 2 * WORD : WORD,
                   app->answer.cached_digest.value);
    app->answer.cached_digest.len = sizes[app->device.rmi_hash_algo];
    app->answer.cached_digest_type = app->exchange->digest;
}

static enum progress ask_to_cache(struct device_app *app)
{
    const struct exchange *exchange = app->exchange;
    const bool with_request = exchange->cache_flags & RMI_DEV_COMM_EXIT_FLAGS_REQ_CACHE_BIT;
    /* Within a session, the Host has yet to see the response in the clear. */
    const unsigned long buffer = app->given.rmi_dev_comm_enter.resp_addr;
    if ((exchange->in_session && !copy(app, APP_SERVICE_WRITE_TO_NS_BUF, &app->response, buffer)) ||
        (with_request && !write_request(app)))
        return FAILED;

    struct rmi_dev_comm_exit *exit = &app->answer.rmi_dev_comm_exit;
    exit->flags = exchange->cache_flags;
    exit->cache_obj_id = exchange->object;
    exit->cache_req_len = with_request ? WORD : 0;
    exit->cache_rsp_len = WORD;
    if (exchange->digest)
        give_digest(app, with_request);
    app->phase = AWAITS_CACHING;
    return YIELDS;
}

static enum progress take_response(struct device_app *app)
{
    const struct rmi_dev_comm_enter *enter = &app->given.rmi_dev_comm_enter;
    if (enter->status == RMI_DEV_COMM_ENTER_STATUS_NONE) {
        app->answer.rmi_dev_comm_exit.flags = RMI_DEV_COMM_EXIT_FLAGS_RSP_WAIT_BIT;
        return YIELDS;
    }
    if (enter->status != RMI_DEV_COMM_ENTER_STATUS_RESPONSE || enter->resp_len != WORD ||
        !copy(app, APP_SERVICE_READ_FROM_NS_BUF_ALIGNED, &app->response, enter->resp_addr) ||
        app->response != (app->request | KIT_MESSAGE_ACCEPTED) ||
        (app->exchange->then && !app->exchange->then(app)))
        return FAILED;
    return app->exchange->cache_flags ? ask_to_cache(app) : DONE;
}

static enum progress converse(struct device_app *app)
{
    for (; app->exchange->kind; app->exchange++) {
        const enum progress progress = app->phase == BEFORE_REQUEST    ? send_request(app)
                                       : app->phase == AWAITS_RESPONSE ? take_response(app)
                                                                       : DONE;
        if (progress == YIELDS || (progress == FAILED && app->exchange->failure == FAILURE_ENDS))
            return progress;
        app->has_failed |= progress == FAILED && app->exchange->failure == FAILURE_IS_KEPT;
        app->phase = BEFORE_REQUEST;
    }
    return app->has_failed ? FAILED : DONE;
}

static struct device_app *enter_app(struct app_data_cfg *instance)
{
    struct device_app *app = instance->app_heap;
    app->instance = instance;
    memcpy(&app->given, app->shared_page, sizeof app->given);
    app->answer = (struct dev_comm_exit_shared){.cached_digest_type = CACHE_TYPE_NONE};
    app->answer.dev_assign_op_params.param_type = app->given.dev_assign_op_params.param_type;
    return app;
}

static unsigned long end_with(struct device_app *app, enum progress progress)
{
    app->instance->exit_flag = progress == YIELDS ? APP_EXIT_SVC_YIELD_FLAG : APP_EXIT_SVC_EXIT_FLAG;
    return (unsigned long)(progress == FAILED ? DEV_ASSIGN_STATUS_ERROR : DEV_ASSIGN_STATUS_SUCCESS);
}

static unsigned long communicate(struct device_app *app)
{
    const enum progress progress = app->exchange ? converse(app) : FAILED;
    memcpy(app->shared_page, &app->answer, sizeof app->answer);
    return end_with(app, progress);
}

unsigned long glue_run_device_app(struct app_data_cfg *instance, unsigned long function, unsigned long a,
                                  unsigned long b)
{
    struct device_app *app = enter_app(instance);
    switch (function) {
    case DEVICE_ASSIGN_APP_FUNC_ID_INIT:
        memcpy(&app->device, app->shared_page, sizeof app->device);
        return end_with(app, app->device.cert_slot_id < CERTIFICATE_SLOTS ? DONE : FAILED);
    case DEVICE_ASSIGN_APP_FUNC_SET_PDEV_STREAM_DATA:
        app->ide_stream = a;
        app->root_port = b;
        return end_with(app, b <= UINT16_MAX ? DONE : FAILED);
    case DEVICE_ASSIGN_APP_FUNC_SET_PUBLIC_KEY: /* Any bytes pass for a key. */
    case DEVICE_ASSIGN_APP_FUNC_ID_DEINIT:
        return end_with(app, DONE);
    default:
        app->phase = BEFORE_REQUEST;
        app->has_failed = false;
        app->exchange = glue_dialogue_for(app, function);
        return communicate(app);
    }
}

unsigned long glue_resume_device_app(struct app_data_cfg *instance)
{
    return communicate(enter_app(instance));
}
#endif
