#include "port_hooks.h"
#include_next <host_harness.h>
