/* A second bank, beyond 40 bits. firmware/platform.h reads this. */
#define FAR_MEMORY_BASE UINT64_C(0x18000000000)
