/* The virtual interrupt state that the Host passes through the run page. */
#ifndef RMM_GIC_H
#define RMM_GIC_H

#include "platform.h"

bool gic_entry_is_valid(const uint64_t *entry);
void gic_enter(struct realm_context *context, const uint64_t *entry);
void gic_exit(const struct realm_context *context, uint64_t *exit);

#endif
