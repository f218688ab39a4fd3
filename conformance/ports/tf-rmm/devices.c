/* Tells TF-RMM of the kit's device memory, SMMU and root ports. */
#include "glue.h"

#if GLUE_RMI == 2
#include "../../kit/device_layout.h"

#include <dev_granule.h>
#include <host_utils.h>
#include <platform_api.h>
#include <rmm_el3_ifc.h>

enum { DEVICE_GRANULES = LAYOUT_DEVICE_MEMORY_SIZE / GRANULE_SIZE };

unsigned long plat_get_num_dev_granules(enum dev_coh_type type)
{
    return type == DEV_MEM_NON_COHERENT ? DEVICE_GRANULES : UINT64_MAX;
}

unsigned long plat_dev_granule_addr_to_idx(unsigned long pa, enum dev_coh_type *type)
{
    if (pa % GRANULE_SIZE || pa - LAYOUT_DEVICE_MEMORY >= LAYOUT_DEVICE_MEMORY_SIZE)
        return UINT64_MAX;
    *type = DEV_MEM_NON_COHERENT;
    return (pa - LAYOUT_DEVICE_MEMORY) / GRANULE_SIZE;
}

unsigned long plat_dev_granule_idx_to_addr(unsigned long index, __attribute__((unused)) enum dev_coh_type type)
{
    return LAYOUT_DEVICE_MEMORY + index * GRANULE_SIZE;
}

bool glue_device_granule_of_lock(const volatile uint8_t *lock, uint64_t *pa)
{
    enum dev_coh_type type;
    const uintptr_t offset = (uintptr_t)lock - (uintptr_t)addr_to_dev_granule(LAYOUT_DEVICE_MEMORY, &type);
    *pa = plat_dev_granule_idx_to_addr(offset / sizeof(struct dev_granule), type);
    return offset < DEVICE_GRANULES * sizeof(struct dev_granule);
}

/* The stock manifest's addresses are pointers, which differ from run to run. */
void glue_describe_devices(void)
{
    enum { STREAMS_PER_PORT = (1 << LAYOUT_STREAM_BITS) / LAYOUT_ROOT_PORTS };
    static struct bdf_mapping_info streams[LAYOUT_ROOT_PORTS];
    static struct root_port_info root_ports[LAYOUT_ROOT_PORTS];
    static struct root_complex_info bridge = {
        .ecam_base = LAYOUT_HOST_BRIDGE, .num_root_ports = LAYOUT_ROOT_PORTS, .root_ports = root_ports};
    static struct smmu_info smmu = {LAYOUT_SMMU, LAYOUT_SMMU + KIT_SMMU_REALM_PAGES};

    for (unsigned i = 0; i < LAYOUT_ROOT_PORTS; i++) {
        streams[i].mapping_base = (uint16_t)(i * STREAMS_PER_PORT);
        streams[i].mapping_top = (uint16_t)((i + 1) * STREAMS_PER_PORT - 1);
        root_ports[i] = (struct root_port_info){.root_port_id = (uint16_t)device_layout.root_ports[i],
                                                .num_bdf_mappings = 1,
                                                .bdf_mappings = &streams[i]};
    }
    struct rmm_core_manifest *manifest = (void *)host_util_get_el3_rmm_shared_buffer();
    manifest->plat_smmu = (struct smmu_list){.num_smmus = 1, .smmus = &smmu};
    manifest->plat_root_complex = (struct root_complex_list){.num_root_complex = 1, .root_complex = &bridge};
}
#endif
