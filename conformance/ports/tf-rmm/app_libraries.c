/*
 * With RMI 2.0, this takes the place of the stock app framework, whose processes a fork would not
 * copy. Each app is a shared library, and so keeps its own Mbed TLS apart from the others'. The one
 * for devices is a mock.
 */
#include "glue.h"

#if GLUE_RMI == 2
#include "app/call.h"
#include "device_app.h"

#include <app.h>
#include <app_services.h>
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static struct app {
    unsigned long id;
    const char *file;
    const struct port_app *code;
} apps[] = {
    {.id = RMM_RANDOM_APP_ID, .file = "rmm_app_random.elf"},
    {.id = ATTESTATION_APP_ID, .file = "rmm_app_attestation.elf"},
};

enum { APPS = sizeof apps / sizeof *apps };

static _Alignas(GRANULE_SIZE) char shared_pages[KIT_CPUS][APPS][GRANULE_SIZE];

void glue_prepare_apps(void)
{
    for (struct app *app = apps; app < apps + APPS; app++) {
        char *path = glue_app_path(app->file);
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        free(path);
        if (!library || !(app->code = dlsym(library, "port_app"))) {
            fprintf(stderr, "target: %s\n", dlerror());
            kit_panic("an app of TF-RMM is not a shared library with the port's app/runtime.c");
        }
    }
}

static bool is_for_devices(unsigned long id)
{
    return id == RMM_DEV_ASSIGN_APP_ID;
}

static size_t index_of(unsigned long id)
{
    for (size_t index = 0; index < APPS; index++)
        if (apps[index].id == id)
            return index;
    kit_panic("the firmware used an app that it had not set up");
}

static void *shared_page_of(const struct app_data_cfg *instance)
{
    if (is_for_devices(instance->app_id))
        return ((struct device_app *)instance->app_heap)->shared_page;
    return shared_pages[glue_cpu()][index_of(instance->app_id)];
}

void app_framework_setup(void)
{
}

/* As on the stock platform, an instance's heap is not in the granules that are given for it. */
int app_new_instance(struct app_data_cfg *instance, unsigned long id,
                     __attribute__((unused)) uintptr_t granules[],
                     __attribute__((unused)) size_t count, __attribute__((unused)) void *mapped,
                     __attribute__((unused)) unsigned long flags)
{
    const size_t size = is_for_devices(id) ? sizeof(struct device_app) : apps[index_of(id)].code->heap_size();
    *instance = (struct app_data_cfg){.app_id = id, .app_heap = calloc(1, size), .heap_size = size};
    if (!instance->app_heap)
        kit_panic("the port has no memory for an app's heap");
    return 0;
}

void app_delete_instance(struct app_data_cfg *instance)
{
    free(instance->app_heap);
    instance->app_heap = NULL;
}

void *app_get_heap_ptr(struct app_data_cfg *instance)
{
    return instance->app_heap;
}

void app_map_shared_page(struct app_data_cfg *instance)
{
    assert(!instance->el2_shared_page);
    instance->el2_shared_page = shared_page_of(instance);
}

void app_unmap_shared_page(struct app_data_cfg *instance)
{
    assert(instance->el2_shared_page);
    instance->el2_shared_page = NULL;
}

static unsigned long serve(void *instance, unsigned long service,
                           const unsigned long x[PORT_APP_ARGUMENTS])
{
    return call_app_service(service, instance, x[0], x[1], x[2], x[3]);
}

unsigned long app_run(struct app_data_cfg *instance, unsigned long function, unsigned long a,
                      unsigned long b, unsigned long c, unsigned long d)
{
    assert(instance->exit_flag != APP_EXIT_SVC_YIELD_FLAG);
    if (is_for_devices(instance->app_id))
        return glue_run_device_app(instance, function, a, b);
    const unsigned long result = apps[index_of(instance->app_id)].code->run(&(struct port_app_call){
        .function = function,
        .arguments = {a, b, c, d},
        .heap = instance->app_heap,
        .shared_page = shared_page_of(instance),
        .instance = instance,
        .serve = serve,
    });
    instance->exit_flag = APP_EXIT_SVC_EXIT_FLAG;
    return result;
}

/* Only the app for devices yields, or has granules donated for it. */

unsigned long app_resume(struct app_data_cfg *instance)
{
    assert(instance->exit_flag == APP_EXIT_SVC_YIELD_FLAG);
    if (!is_for_devices(instance->app_id))
        kit_panic("the firmware resumed an app that never yields");
    return glue_resume_device_app(instance);
}

void app_abort(__attribute__((unused)) struct app_data_cfg *instance)
{
    kit_panic("the firmware aborted an app");
}

/* As on the stock platform. */
size_t app_get_required_granule_count(__attribute__((unused)) unsigned long id)
{
    return 1;
}

/* The stock monitor signs tokens with this, if the firmware is built to leave that to EL3. */
int32_t mbedtls_psa_external_get_random(__attribute__((unused)) void *context, uint8_t *bytes,
                                        size_t count, size_t *given)
{
    for (*given = 0; *given < count; ++*given)
        bytes[*given] = (uint8_t)rand();
    return 0;
}
#endif
