/* The reference RMM 2.0, as the kit sees it. */
#include "../reference/reference.h"
#include "../reference/registers.h"
#include "device_layout.h"
#include "rmm2/choices.h"

const struct port_rmm reference_rmm = {
    .version = "2.0",
    .edition = "bet1",
    .features = FEATURE_REGISTER_0,
    .more_features = {FEATURE_REGISTERS_1_TO_4},
    .vmid_bits = VMID_BITS,
    .host_call = rmm_handle_call,
    .system_register = reference_system_register,
    .devices = &device_layout,
};
