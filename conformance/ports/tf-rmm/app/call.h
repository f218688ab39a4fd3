/* What passes between the RMM and an app that it has loaded as a shared library. */
#ifndef PORT_APP_CALL_H
#define PORT_APP_CALL_H

#include <stddef.h>

enum { PORT_APP_ARGUMENTS = 4 };

struct port_app_call {
    unsigned long function, arguments[PORT_APP_ARGUMENTS];
    void *heap, *shared_page;
    /* The app's way back into the RMM. */
    void *instance;
    unsigned long (*serve)(void *instance, unsigned long service,
                           const unsigned long arguments[PORT_APP_ARGUMENTS]);
};

/* Each app has one, named `port_app`. */
struct port_app {
    size_t (*heap_size)(void);
    unsigned long (*run)(const struct port_app_call *call);
};

#endif
