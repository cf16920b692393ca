/* The kernel's network state, as far as a CNI plugin or kube-proxy changes it. It takes CAP_NET_ADMIN to read. */
#pragma once

#include "lib/base/list.h"

/* A digest for each aspect, such as "routes". It leaves out what comes and goes by itself, as leases do, and what
 * differs between two boots of one configuration, as interface indexes do. */
StringMap network_digests(void);
