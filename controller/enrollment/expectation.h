/* Finds the host whose spec.expect describes a server. */
#pragma once

#include "lib/api/csr.h"
#include "lib/kube/cache.h"

/* NULL if there is none. The host of the claimed name comes before any other. */
const Host *expectation_find_host(KubeCache *hosts, const HostClaim *claim);
