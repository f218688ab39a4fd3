/* The machine with devices that the shipped ports of RMI 2.0 share. */
#ifndef KIT_DEVICE_LAYOUT_H
#define KIT_DEVICE_LAYOUT_H

#include "port.h"

#define LAYOUT_HOST_BRIDGE UINT64_C(0x10000000)
#define LAYOUT_SMMU UINT64_C(0x30000000)
#define LAYOUT_DEVICE_MEMORY UINT64_C(0x50000000)
#define LAYOUT_FUNCTION_SIZE UINT64_C(0x200000)

enum { LAYOUT_STREAM_BITS = 10, LAYOUT_ROOT_PORTS = 2, LAYOUT_FUNCTIONS = 4 };

#define LAYOUT_DEVICE_MEMORY_SIZE (LAYOUT_FUNCTIONS * LAYOUT_FUNCTION_SIZE)

/* For `port_rmm.devices`. */
extern const struct port_devices device_layout;

#endif
