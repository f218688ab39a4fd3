/* What a port gives the kit: one `struct port` that describes the machine and enters firmware. */
#ifndef KIT_PORT_H
#define KIT_PORT_H

#include "kit.h"

/* Delegable memory. It starts zeroed, in the address space `pas`. */
struct port_range {
    uint64_t base;
    uint64_t size;
    enum kit_pas pas;
};

/* One function of the kit's mock device. Its id is also its TDI id and its stream id. */
struct port_function {
    uint64_t id;
    uint64_t base, size; /* of its own memory, within the device memory */
};

/* Where the kit's SMMU and mock device are. device_layout.h has one such machine. */
struct port_devices {
    /* Delegable, and Non-secure at first. The GPT must cover it, and `physical` must not. */
    uint64_t memory_base, memory_size;
    uint64_t smmu;
    unsigned stream_bits;
    uint64_t host_bridge;
    const uint64_t *root_ports; /* their ids */
    size_t root_port_count;
    const struct port_function *functions;
    size_t function_count;
};

struct port_rmm {
    /* Copied into the log header. */
    const char *version;
    uint64_t features;
    unsigned rec_aux;
    unsigned vmid_bits;
    /* From 2.0 on, these take the place of `rec_aux`: the edition, and feature registers 1 to 4. */
    const char *edition;
    uint64_t more_features[4];

    /* An SMC from the Host. The results replace the arguments. */
    void (*host_call)(uint64_t x[KIT_REGISTERS]);

    /* Optional. That register of the running CPU, within `kit_run_realm`. */
    uint64_t *(*system_register)(enum kit_register which);

    /* Optional, from 2.0 on. With it, the machine has an SMMU, a device and its agents. */
    const struct port_devices *devices;
};

/* Something besides the Host and the Realms that a trace can make act, such as a device. */
struct port_agent {
    const char *name;
    /* Takes the stimulus's `x`. Returns false for a fault, and otherwise may give a value. */
    bool (*act)(const uint64_t x[KIT_REGISTERS], uint64_t *value);
};

/* The hardware of an extension of CCA. */
struct port_design {
    /* The name of its model, for the header. */
    const char *name;
    /* Optional. Stands in for the granule protection check of the running CPU. */
    bool (*gpc_allows)(enum kit_pas pas, uint64_t pa);
    const struct port_agent *agents;
    size_t agent_count;
};

struct port {
    const struct port_range *memory;
    size_t memory_count;

    /* Starts the firmware and its GPT. Called once; every trace gets a copy of the result. */
    void (*boot)(void);

    /* The bytes at a physical address, unchecked; NULL unless all of them exist. Covers the GPT. */
    void *(*physical)(uint64_t pa, size_t size);

    /* An SMC to EL3 from the Realm or the Secure world; returns x0. NULL without a monitor. */
    uint64_t (*el3_call)(enum kit_pas world, const uint64_t x[KIT_REGISTERS]);

    /* NULL without an RMM. */
    const struct port_rmm *rmm;

    /* NULL for plain CCA. */
    const struct port_design *design;

    /* Optional. The granule that a lock belongs to, if any, for the report of a deadlock. */
    bool (*granule_of_lock)(const volatile uint8_t *lock, uint64_t *pa);

    /* Optional. Called whenever another CPU is about to run, to swap what is private to each. */
    void (*switch_cpu)(unsigned from, unsigned to);

    /* For firmware with state that a fork does not copy: `boot` is then called for every trace. */
    bool boots_each_trace;
};

extern const struct port port;

static inline const struct port_devices *port_devices(void)
{
    return port.rmm ? port.rmm->devices : NULL;
}

/* For `physical`: whether an access lies wholly within a range, without overflowing. */
static inline bool port_range_holds(uint64_t base, uint64_t length, uint64_t pa, size_t size)
{
    return pa >= base && size <= length && pa - base <= length - size;
}

#endif
