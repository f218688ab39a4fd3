/* The reference port runs whichever version of the RMM is linked with it. */
#ifndef REFERENCE_REFERENCE_H
#define REFERENCE_REFERENCE_H

#include "port.h"

extern const struct port_rmm reference_rmm;

#endif
