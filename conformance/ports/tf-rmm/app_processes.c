/* With RMI 1.0, the stock framework runs each of TF-RMM's apps as a process. */
#include "glue.h"

#ifdef GLUE_APPS_ARE_PROCESSES
#include <app.h>
#include <app_header.h>
#include <arch_features.h>
#include <sys/resource.h>

static void add_app(unsigned long index, unsigned long id, const char *file)
{
    struct app_header *header;
    if (app_get_header_ptr_at_index(index, &header) != 0)
        kit_panic("the port cannot register TF-RMM's apps");
    header->app_id = id;
    header->app_elf_name = glue_app_path(file);
}

void glue_prepare_apps(void)
{
    /* Each REC costs an app four files, which it never closes. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    add_app(0, RMM_RANDOM_APP_ID, "rmm_app_random.elf");
    add_app(1, ATTESTATION_APP_ID, "rmm_app_attestation.elf");
    arch_features_query_el3_support();
}
#endif
