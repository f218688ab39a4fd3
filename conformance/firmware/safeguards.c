/* The only file that differs between the builds of a design: -DWITHOUT='"one","other",' */
#include "safeguards.h"

#include <string.h>

#ifndef WITHOUT
#define WITHOUT
#endif

bool safeguard_is_built_in(const char *name)
{
    static const char *const left_out[] = {WITHOUT NULL};
    for (const char *const *each = left_out; *each; each++)
        if (strcmp(*each, name) == 0)
            return false;
    return true;
}
