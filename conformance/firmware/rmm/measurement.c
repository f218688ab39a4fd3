#include "rmm/measurement.h"

#include <string.h>

#include "rmm/sha2.h"

enum descriptor_type { DESCRIBES_DATA, DESCRIBES_REC, DESCRIBES_RIPAS };

struct descriptor {
    uint64_t type, size, so_far[MEASUREMENT_WORDS], fields[22];
};

static void hash(const struct measurements *measurements, const void *bytes, size_t size,
                 uint64_t *digest)
{
    sha2(measurements->algorithm != HASH_SHA_256, bytes, size, digest);
}

static void extend_initial(struct measurements *measurements, struct descriptor *descriptor)
{
    descriptor->size = sizeof *descriptor;
    memcpy(descriptor->so_far, measurements->slots[INITIAL_SLOT], sizeof descriptor->so_far);
    hash(measurements, descriptor, sizeof *descriptor, measurements->slots[INITIAL_SLOT]);
}

/* The VMID, the tables and the personalisation value are left out: they differ between copies. */
void measure_realm(struct measurements *measurements, const uint64_t *params)
{
    const uint64_t measured[REALM_PARAMS_WORDS] = {
        [REALM_PARAMS_FLAGS] = params[REALM_PARAMS_FLAGS],
        [REALM_PARAMS_S2SZ] = (uint32_t)params[REALM_PARAMS_S2SZ],
        [REALM_PARAMS_SVE_VL] = (uint32_t)params[REALM_PARAMS_SVE_VL],
        [REALM_PARAMS_NUM_BPS] = (uint32_t)params[REALM_PARAMS_NUM_BPS],
        [REALM_PARAMS_NUM_WPS] = (uint32_t)params[REALM_PARAMS_NUM_WPS],
        [REALM_PARAMS_PMU_NUM_CTRS] = (uint32_t)params[REALM_PARAMS_PMU_NUM_CTRS],
        [REALM_PARAMS_HASH] = (uint8_t)params[REALM_PARAMS_HASH],
    };
    *measurements = (struct measurements){.algorithm = (uint8_t)params[REALM_PARAMS_HASH]};
    hash(measurements, measured, sizeof measured, measurements->slots[INITIAL_SLOT]);
}

void measure_rec(struct measurements *measurements, const uint64_t *params)
{
    uint64_t measured[REC_PARAMS_WORDS] = {
        [REC_PARAMS_FLAGS] = params[REC_PARAMS_FLAGS], [REC_PARAMS_PC] = params[REC_PARAMS_PC]};
    memcpy(&measured[REC_PARAMS_GPRS], &params[REC_PARAMS_GPRS],
           REC_PARAMS_GPR_COUNT * sizeof *params);
    struct descriptor descriptor = {.type = DESCRIBES_REC};
    hash(measurements, measured, sizeof measured, descriptor.fields);
    extend_initial(measurements, &descriptor);
}

void measure_data(struct measurements *measurements, uint64_t ipa, uint64_t flags,
                  const void *contents)
{
    struct descriptor descriptor = {.type = DESCRIBES_DATA, .fields = {ipa, flags}};
    if (flags & RMI_MEASURE_CONTENT)
        hash(measurements, contents, GRANULE_SIZE, &descriptor.fields[2]);
    extend_initial(measurements, &descriptor);
}

void measure_ripas(struct measurements *measurements, uint64_t base, uint64_t size)
{
    struct descriptor descriptor = {.type = DESCRIBES_RIPAS, .fields = {base, base + size}};
    extend_initial(measurements, &descriptor);
}

void measure_extension(struct measurements *measurements, unsigned slot, const void *value,
                       size_t size)
{
    uint64_t both[2][MEASUREMENT_WORDS];
    memcpy(both[0], measurements->slots[slot], sizeof both[0]);
    memcpy(both[1], value, size);
    hash(measurements, both, sizeof both[0] + size, measurements->slots[slot]);
}
