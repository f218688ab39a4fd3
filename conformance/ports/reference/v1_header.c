/* The reference RMM 1.0, as the kit sees it. */
#include "reference.h"
#include "registers.h"
#include "rmm/rmm.h"

const struct port_rmm reference_rmm = {
    .version = "1.0",
    .features = RMM_FEATURES,
    .rec_aux = REC_AUX_GRANULES,
    .vmid_bits = VMID_BITS,
    .host_call = rmm_handle_call,
    .system_register = reference_system_register,
};
