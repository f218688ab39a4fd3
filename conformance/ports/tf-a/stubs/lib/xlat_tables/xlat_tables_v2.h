#ifndef STUB_LIB_XLAT_TABLES_V2_H
#define STUB_LIB_XLAT_TABLES_V2_H

#include <lib/utils_def.h>

#define PAGE_SIZE_4KB SZ_4K
#define xlat_arch_is_granule_size_supported(size) ((size) == SZ_4K)

#endif
