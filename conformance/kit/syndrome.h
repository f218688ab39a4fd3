/* The fields of ESR_EL2 that the kit reads or makes up. */
#ifndef KIT_SYNDROME_H
#define KIT_SYNDROME_H

#include <stdint.h>

enum {
    CLASS_WAIT = 0x01,
    CLASS_HVC = 0x16,
    CLASS_SMC = 0x17,
    CLASS_SYSTEM_REGISTER = 0x18,
    CLASS_INSTRUCTION_ABORT = 0x20,
    CLASS_DATA_ABORT = 0x24,
    CLASS_SERROR = 0x2f,
};

/* Fault status codes. The first five have the table level added. */
enum {
    FAULT_ADDRESS_SIZE = 0x00,
    FAULT_TRANSLATION = 0x04,
    FAULT_ACCESS_FLAG = 0x08,
    FAULT_PERMISSION = 0x0c,
    FAULT_GPF_ON_WALK = 0x24,
    FAULT_EXTERNAL = 0x10,
    FAULT_GPF = 0x28,
};

#define SYNDROME_CLASS(esr) ((esr) >> 26 & 0x3f)
/* The class, and IL for a 32-bit instruction. */
#define SYNDROME_OF_CLASS(class) ((uint64_t)(class) << 26 | 1u << 25)
/* ISV, SAS, SRT and SF for a load or store of a whole X register. */
#define SYNDROME_DOUBLEWORD(reg) (1u << 24 | 3u << 22 | (unsigned)(reg) << 16 | 1u << 15)
#define SYNDROME_WRITE (1u << 6)

#endif
