/* What a trace can make the mock device do, or do to it. */
#ifndef KIT_DEVICE_AGENTS_H
#define KIT_DEVICE_AGENTS_H

#include "port.h"

enum { DEVICE_AGENTS = 6 };

extern const struct port_agent device_agents[DEVICE_AGENTS];

#endif
