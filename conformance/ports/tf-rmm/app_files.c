/* Finds TF-RMM's apps. */
#define _GNU_SOURCE
#include "glue.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *glue_app_path(const char *file)
{
    char executable[PATH_MAX] = "", *path;
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) <= 0)
        kit_panic("the port cannot find its own executable");

    *strrchr(executable, '/') = '\0';
    if (asprintf(&path, "%s/%s", executable, file) < 0 || access(path, X_OK) != 0) {
        fprintf(stderr, "target: %s must lie beside the executable\n", file);
        kit_panic("an app of TF-RMM is missing");
    }
    return path;
}
