/* Fields of the exception syndrome registers. */
#ifndef RMM_SYNDROME_H
#define RMM_SYNDROME_H

#include <stdint.h>

#define ESR_STATUS UINT64_C(0x3f)
#define ESR_WRITE (UINT64_C(1) << 6)
#define ESR_EXTERNAL_TYPE (UINT64_C(1) << 9)
#define ESR_FAR_NOT_VALID (UINT64_C(1) << 10)
#define ESR_ERROR_TYPE (UINT64_C(3) << 11)
#define ESR_WIDE_REGISTER (UINT64_C(1) << 15)
#define ESR_SIGN_EXTEND (UINT64_C(1) << 21)
#define ESR_ACCESS_SIZE (UINT64_C(3) << 22)
#define ESR_ACCESS_VALID (UINT64_C(1) << 24)
#define ESR_LONG_INSTRUCTION (UINT64_C(1) << 25)
#define ESR_CLASS (UINT64_C(0x3f) << 26)
#define ESR_SAME_LEVEL (UINT64_C(1) << 26) /* within an abort's class */

enum {
    ESR_CLASS_WAIT = 0x01,
    ESR_CLASS_HVC = 0x16,
    ESR_CLASS_SMC = 0x17,
    ESR_CLASS_SYSTEM_REGISTER = 0x18,
    ESR_CLASS_INSTRUCTION_ABORT = 0x20,
    ESR_CLASS_DATA_ABORT = 0x24,
};
enum {
    STATUS_ADDRESS_SIZE = 0x00,
    STATUS_TRANSLATION = 0x04, /* plus the level */
    STATUS_EXTERNAL = 0x10,
    STATUS_EXTERNAL_WALK_FIRST = 0x13,
    STATUS_EXTERNAL_WALK_LAST = 0x17,
};
enum { ERROR_TYPE_RECOVERABLE = 0 };
enum { ZERO_REGISTER = 31 };

static inline unsigned esr_class(uint64_t esr)
{
    return (unsigned)((esr & ESR_CLASS) >> 26);
}

static inline unsigned esr_register(uint64_t esr)
{
    return esr >> 16 & 0x1f;
}

static inline unsigned esr_access_bits(uint64_t esr)
{
    return 8u << ((esr & ESR_ACCESS_SIZE) >> 22);
}

#endif
