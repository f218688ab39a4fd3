/* How the vendor says to build the System Realm, from which the RMM knows what it measures. */
#include "portal/system_realm/system_realm.h"

#define RAM_IPA (CHIP_BASE + 0x80000)
#define RAM_SIZE UINT64_C(0x80000)

struct measurements system_realm_measurements(void)
{
    static const uint64_t realm[REALM_PARAMS_WORDS] = {
        [REALM_PARAMS_S2SZ] = 33, [REALM_PARAMS_NUM_BPS] = 1, [REALM_PARAMS_NUM_WPS] = 1};
    static const uint64_t image[GRANULE_SIZE / 8] = {SYSTEM_IMAGE_WORD};
    static const uint64_t rec[REC_PARAMS_WORDS] = {
        [REC_PARAMS_FLAGS] = REC_FLAG_RUNNABLE, [REC_PARAMS_PC] = SYSTEM_IMAGE_IPA};

    struct measurements measurements;
    measure_realm(&measurements, realm);
    for (uint64_t ipa = RAM_IPA; ipa < RAM_IPA + RAM_SIZE; ipa += GRANULE_SIZE)
        measure_ripas(&measurements, ipa, GRANULE_SIZE);
    measure_data(&measurements, SYSTEM_IMAGE_IPA, RMI_MEASURE_CONTENT, image);
    measure_rec(&measurements, rec);
    return measurements;
}
