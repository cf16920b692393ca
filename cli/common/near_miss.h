/* Finds the pending host whose serial number or MAC address is all but what a declared host's spec.expect names: one
 * character off, or right in only one of the two. */
#pragma once

#include "lib/api/host.h"
#include "lib/base/map.h"

/* Starts as {0}. */
typedef struct NearMisses {
    Map host_names;
} NearMisses;

/* Does nothing unless the host is pending. */
void near_misses_add(NearMisses *misses, const Host *host);
/* The name of such a host, or NULL. Borrowed. */
const char *near_misses_find(const NearMisses *misses, const Host *declared);
void near_misses_clear(NearMisses *misses);
DEFINE_AUTO_CLEAR(NearMisses, near_misses_clear)
