/* Picks a host's interfaces for the ports that a machine asks for. */
#pragma once

#include "controller/provider/demand.h"
#include "lib/api/report.h"

/* Adds them to the assignment and returns NULL, or returns what the host lacks, allocated. Ports on different networks
 * may share an interface. Any other port gets one of its own. */
char *ports_resolve(const Demand *demand, const Report *report, Assignment *assignment);
