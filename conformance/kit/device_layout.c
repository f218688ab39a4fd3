#include "device_layout.h"

static const uint64_t root_ports[LAYOUT_ROOT_PORTS] = {0x0, 0x8};

#define FUNCTION(id, place) {id, LAYOUT_DEVICE_MEMORY + place * LAYOUT_FUNCTION_SIZE, LAYOUT_FUNCTION_SIZE}

/* Two endpoints, with two functions each. */
static const struct port_function functions[LAYOUT_FUNCTIONS] = {
    FUNCTION(0x100, 0), FUNCTION(0x101, 1), FUNCTION(0x200, 2), FUNCTION(0x201, 3)};

const struct port_devices device_layout = {
    .memory_base = LAYOUT_DEVICE_MEMORY,
    .memory_size = LAYOUT_DEVICE_MEMORY_SIZE,
    .smmu = LAYOUT_SMMU,
    .stream_bits = LAYOUT_STREAM_BITS,
    .host_bridge = LAYOUT_HOST_BRIDGE,
    .root_ports = root_ports,
    .root_port_count = LAYOUT_ROOT_PORTS,
    .functions = functions,
    .function_count = LAYOUT_FUNCTIONS,
};
