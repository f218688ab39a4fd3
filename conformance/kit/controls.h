/* The EL2 controls on which a Realm's isolation rests. Only a port with `system_register` shows them. */
#ifndef KIT_CONTROLS_H
#define KIT_CONTROLS_H

#include "stage2.h"

/* Panics if the running CPU is not fit to enter its Realm. */
void controls_require_confinement(struct stage2_registers registers);

/* The running CPU invalidates all that stage 1 has cached, for that VMID or for every one. */
void controls_note_invalidation(bool every_vmid, unsigned vmid, bool broadcast);

#endif
