/* The stock system instructions do nothing, TLB invalidations among them. */
#include "port_hooks.h"
#include_next <instr_helpers.h>

#undef DEFINE_SYSOP_TYPE_FUNC
#define DEFINE_SYSOP_TYPE_FUNC(operation, type)                                                    \
    static inline void operation##type(void)                                                       \
    {                                                                                              \
        port_system_operation(#operation, #type, 0);                                               \
    }

#undef DEFINE_SYSOP_TYPE_PARAM_FUNC
#define DEFINE_SYSOP_TYPE_PARAM_FUNC(operation, type)                                              \
    static inline void operation##type(uint64_t operand)                                           \
    {                                                                                              \
        port_system_operation(#operation, #type, operand);                                         \
    }

#undef dsb
#define dsb(scope) port_system_operation("dsb", #scope, 0)
