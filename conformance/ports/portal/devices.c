/* Each device has a data register, a job register and at most one transaction in flight. */
#include "hardware.h"

/* It has passed the SMMU, and nothing checks it again. */
static struct flight {
    uint64_t operation; /* zero if there is none */
    uint64_t pa, value;
} flights[DEVICE_COUNT];

static uint64_t *register_of(unsigned device, uint64_t offset)
{
    return word_at(device_base(device) + offset);
}

/* A job that faults stays, and is tried again: lazy mapping relies on that. */
bool device_issue(unsigned device)
{
    uint64_t *job = register_of(device, DEVICE_JOB), operation = *job & JOB_OPERATION, pa;
    if ((operation != JOB_LOAD && operation != JOB_STORE) || flights[device].operation ||
        !smmu_passes(device, *job - operation, &pa))
        return false;
    flights[device] = (struct flight){operation, pa, *register_of(device, DEVICE_DATA)};
    *job = 0;
    return true;
}

bool device_land(unsigned device)
{
    struct flight flight = flights[device];
    flights[device] = (struct flight){0};
    if (flight.operation == JOB_LOAD)
        *register_of(device, DEVICE_DATA) = *word_at(flight.pa);
    else if (flight.operation == JOB_STORE)
        *word_at(flight.pa) = flight.value;
    return flight.operation != 0;
}

void devices_land_on(uint64_t granule)
{
    for (unsigned device = 0; device < DEVICE_COUNT; device++)
        if (flights[device].pa - granule < GRANULE_SIZE)
            device_land(device);
}

/* It does not recall a transaction that has left the device. */
void device_reset(unsigned device)
{
    *register_of(device, DEVICE_DATA) = *register_of(device, DEVICE_JOB) = 0;
}
