#include "rmm/measurement.h"

#include <string.h>

/* Every record starts with its kind, so that records of two kinds never look alike. */
enum record { RECORD_REALM = 1, RECORD_REC, RECORD_DATA, RECORD_RIPAS, RECORD_EXTENSION };

enum { SHORT_DIGEST_WORDS = 32 / 8 };

/* A bijection. The multipliers are the fractional bits of the golden ratio and of the root of 3. */
static uint64_t mix(uint64_t word)
{
    word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 29) * UINT64_C(0xbb67ae8584caa73b);
    return word ^ word >> 32;
}

static void absorb(uint64_t *digest, uint64_t word)
{
    word ^= digest[MEASUREMENT_WORDS - 1];
    for (unsigned i = 0; i < MEASUREMENT_WORDS; i++)
        word = digest[i] = mix(digest[i] + word + i + 1);
}

/* Replaces a slot by the digest of its old value, some fields and some bytes. */
static void extend(struct measurements *measurements, unsigned slot, const uint64_t *fields,
                   size_t field_count, const void *bytes, size_t size)
{
    uint64_t *digest = measurements->slots[slot];
    absorb(digest, measurements->algorithm);
    for (size_t i = 0; i < field_count; i++)
        absorb(digest, fields[i]);
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t left = size - offset;
        memcpy(&word, (const char *)bytes + offset, left < sizeof word ? left : sizeof word);
        absorb(digest, word);
    }
    absorb(digest, size); /* Trailing zeros count. */

    if (measurements->algorithm == HASH_SHA_256)
        for (unsigned i = SHORT_DIGEST_WORDS; i < MEASUREMENT_WORDS; i++)
            digest[i] = 0;
}

/* The VMID, the tables and the personalisation value are left out: they differ between copies. */
void measure_realm(struct measurements *measurements, const uint64_t *params)
{
    const uint64_t fields[] = {
        RECORD_REALM,
        params[REALM_PARAMS_FLAGS],
        (uint32_t)params[REALM_PARAMS_S2SZ],
        (uint32_t)params[REALM_PARAMS_SVE_VL],
        (uint32_t)params[REALM_PARAMS_NUM_BPS],
        (uint32_t)params[REALM_PARAMS_NUM_WPS],
        (uint32_t)params[REALM_PARAMS_PMU_NUM_CTRS],
    };
    *measurements = (struct measurements){.algorithm = (uint8_t)params[REALM_PARAMS_HASH]};
    extend(measurements, INITIAL_SLOT, fields, sizeof fields / sizeof *fields, NULL, 0);
}

void measure_rec(struct measurements *measurements, const uint64_t *params)
{
    const uint64_t fields[] = {RECORD_REC, params[REC_PARAMS_FLAGS], params[REC_PARAMS_PC]};
    extend(measurements, INITIAL_SLOT, fields, sizeof fields / sizeof *fields,
           &params[REC_PARAMS_GPRS], REC_PARAMS_GPR_COUNT * sizeof *params);
}

void measure_data(struct measurements *measurements, uint64_t ipa, uint64_t flags,
                  const void *contents)
{
    const uint64_t fields[] = {RECORD_DATA, ipa, flags};
    extend(measurements, INITIAL_SLOT, fields, sizeof fields / sizeof *fields, contents,
           flags & RMI_MEASURE_CONTENT ? GRANULE_SIZE : 0);
}

void measure_ripas(struct measurements *measurements, uint64_t base, uint64_t size)
{
    const uint64_t fields[] = {RECORD_RIPAS, base, base + size};
    extend(measurements, INITIAL_SLOT, fields, sizeof fields / sizeof *fields, NULL, 0);
}

void measure_extension(struct measurements *measurements, unsigned slot, const void *value,
                       size_t size)
{
    const uint64_t kind = RECORD_EXTENSION;
    extend(measurements, slot, &kind, 1, value, size);
}
