/* What the checks need, and only the daemon knows. */
#pragma once

#include "lib/api/assignment.h"

typedef struct HostFacts {
    char *name;            /* the FerruleHost's, if there is one */
    char *pinned_hostname; /* the host name when it was pinned, if it was */
    StringList ignore_checks;
    char *accepted_hardware;
    Assignment *assignment;
    bool assigned; /* also while only the local record says so */
    bool joined;
    OptionalInt clock_skew_seconds; /* our clock less the API server's */
} HostFacts;
DECLARE_SCHEMA(host_facts, HostFacts)
