/* The second bank is the RMM's own memory, so that EL3 has granules to refuse it. */
#define FAR_MEMORY_BASE UINT64_C(0x40100000)
