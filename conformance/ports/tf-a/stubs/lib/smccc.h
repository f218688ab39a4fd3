#ifndef STUB_LIB_SMCCC_H
#define STUB_LIB_SMCCC_H

/* The caller's SCR_EL3.NSE in bit 5, and its NS in bit 0. */
#define SMC_FROM_SECURE 0x00u
#define SMC_FROM_REALM 0x21u

#endif
