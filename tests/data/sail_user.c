/* Uses the Sail model as a firmware's port would. */
#include <stdio.h>

#include "sail_walk.h"

static bool read_gpt(uint64_t pa, uint64_t *descriptor)
{
    *descriptor = pa == 0x41000010 ? 0x41100003 : 0x999999999999b999;
    return pa == 0x41000010 || pa == 0x41100000;
}

int main(void)
{
    const struct zHardware hardware = {.zpa_bits = 52, .zsecure_el2 = true};
    const struct zGpcQuery granule = {.zgpccr = 0x13502, .zgptbr = 0x41000, .zpa = 0x80003000};
    struct zStage1Query page = {.zdescriptor = 0x483, .zscr = 1};

    printf("%d ", sail_walk(hardware, granule, zRealm, zPasRealm, read_gpt).zfault == zNoGpcFault);
    printf("%d ", sail_walk(hardware, granule, zRoot, zPasRoot, read_gpt).zfault == zNoGpcFault);
    printf("%d ", zstage1(hardware, page).zverdict == zPermitted);
    page.zaccess = zStore;
    printf("%d\n", zstage1(hardware, page).zverdict == zPermitted);
}
