/* The mock that stands for TF-RMM's app for devices. An instance serves one PDEV, and is its heap. */
#ifndef PORT_DEVICE_APP_H
#define PORT_DEVICE_APP_H

#include <app.h>
#include <dev_assign_structs.h>

struct device_app {
    /* The RMM's services copy these by their place in the heap. */
    uint64_t request, response;
    _Alignas(8) char shared_page[GRANULE_SIZE];
    struct app_data_cfg *instance;

    /* Of the connection. */
    struct dev_assign_params device;
    unsigned long root_port, ide_stream;
    bool has_session, has_stream, has_had_keys;
    uint8_t key_slot;
    uint64_t locks;

    /* Of the operation. */
    const struct exchange *exchange;
    enum { BEFORE_REQUEST, AWAITS_RESPONSE, AWAITS_CACHING } phase;
    bool has_failed;
    struct dev_assign_tdisp_params function;

    /* Of the present entry. */
    struct dev_comm_enter_shared given;
    struct dev_comm_exit_shared answer;
};

/* One request and its response. */
struct exchange {
    unsigned kind; /* 0 ends a dialogue */
    bool in_session;
    /* What the Host is then asked to keep: the exit's flags and object, and the digest's type or 0. */
    unsigned long cache_flags;
    uint8_t object, digest;
    /* Optional: follows an acceptance, and may still fail. */
    bool (*then)(struct device_app *app);
    enum { FAILURE_ENDS, FAILURE_IS_KEPT, FAILURE_IS_DROPPED } failure;
};

/* Begins an operation that may need the device. NULL if it fails at once. */
const struct exchange *glue_dialogue_for(struct device_app *app, unsigned long function);

/* As app_run and app_resume. Both set the instance's `exit_flag`. */
unsigned long glue_run_device_app(struct app_data_cfg *instance, unsigned long function, unsigned long a,
                                  unsigned long b);
unsigned long glue_resume_device_app(struct app_data_cfg *instance);

#endif
