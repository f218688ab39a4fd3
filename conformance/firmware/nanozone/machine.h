/* The hardware that NanoZone needs beyond platform.h. Each function is for the running core. */
#ifndef NANOZONE_MACHINE_H
#define NANOZONE_MACHINE_H

#include "nanozone/process.h"

/* The gigabytes that have memory besides MEMORY_BASE's. The last is a terabyte above the first. */
#define BANK_A (4 * GIGABYTE)
#define BANK_B (5 * GIGABYTE)
#define BANK_FAR (1028 * GIGABYTE)

/* Root memory, which holds the GPTs. */
#define GPTS_BASE ROOT_MEMORY_BASE
#define GPTS_SIZE UINT64_C(0x1e0000)

/* X0 to X30 are numbered 0 to 30. */
enum core_register {
    X0,
    X19 = 19,
    X20,
    SP_EL0 = 31,
    POR_EL0, GCSPR_EL0, TPIDRRO_EL0,
    ELR_EL1, VBAR_EL1, SCTLR_EL1, TCR_EL1, TCR2_EL1, TTBR0_EL1, TTBR1_EL1,
    PIR_EL1, PIRE0_EL1, GCSCRE0_EL1,
    HCR_EL2, HCRX_EL2,
    SCR_EL3, GPCCR_EL3, GPTBR_EL3, GPCBW_EL3,
    REGISTER_COUNT,
};

#define BIT(number) (UINT64_C(1) << (number))

#define SCTLR_M BIT(0)
#define TCR_EPD1 BIT(23)
#define TCR2_PIE BIT(1)
#define TCR2_E0POE BIT(2)
#define TTBR_CNP BIT(0)
#define GCSCRE0_PCRSEL BIT(0)
#define GCSCRE0_RVCHKEN BIT(5)
#define GCSCRE0_STREN BIT(9)
#define HCR_IMO BIT(4)
#define HCRX_TCR2EN BIT(14)
#define HCRX_GCSEN BIT(22)
#define SCR_NS BIT(0)
#define SCR_GCSEN BIT(39)
#define SCR_TRNDR BIT(40)
#define SCR_TCR2EN BIT(43)
#define GPCCR_GPC BIT(16)
#define GPCCR_GPCBW BIT(29)

/* A64 instructions, with X0 in each register field. */
#define A64_NOP UINT32_C(0xd503201f)
#define A64_SMC UINT32_C(0xd4000003)
#define A64_MSR_POR UINT32_C(0xd51ba280)
#define A64_MRS_RNDR UINT32_C(0xd53b2400)
#define A64_MRS_RNDRRS UINT32_C(0xd53b2420)
#define A64_GCSSTR UINT32_C(0xd91f0c00)
#define A64_GCSSTTR UINT32_C(0xd91f1c00)
#define A64_STR UINT32_C(0xf9000000)

#define DESCRIPTOR_VALID BIT(0)
#define DESCRIPTOR_ADDRESS UINT64_C(0xfffffffff000)

/* A page that has been accessed and is dirty. The PIE index is in bits 54, 53, 51 and 6. */
static inline uint64_t page_descriptor(uint64_t pa, uint64_t base_index, uint64_t overlay_index)
{
    return pa | 3 | BIT(10) | (base_index >> 2) << 53 | (base_index >> 1 & 1) << 51 |
           (base_index & 1) << 6 | overlay_index << 60;
}

enum { CORE_LIMIT = 4 };

unsigned machine_core(void);
uint64_t machine_read(enum core_register name);
void machine_write(enum core_register name, uint64_t value);

/* EL3. */

enum scope { THIS_CORE, ALL_CORES };

/* TLBI PAALL or PAALLOS, and TLBI VMALLE1 or VMALLE1OS. Neither drops the other's entries. */
void machine_invalidate_gpt(enum scope scope);
void machine_invalidate_stage1(enum scope scope);

void machine_configure_smmu(uint64_t gpccr, uint64_t gptbr);
void machine_invalidate_smmu(void);

/* Zeroes whatever memory there is in a Non-secure range. A fault is fatal. */
void machine_zero(uint64_t pa, uint64_t size);

/* EL0. Each is one instruction, and gives false if that faults. */

bool user_load(uint64_t va, uint64_t *value);
bool user_store(uint64_t va, uint64_t value);
bool user_gcs_store(uint64_t va, uint64_t value);
/* What BL and RET do with the guarded control stack. */
bool user_call(uint64_t return_address);
bool user_return(uint64_t return_address);
/* At EL1 too. False unless it traps and the Monitor serves it. */
bool machine_read_rndr(void);

#endif
