/* The processes that are a cluster's: kubelets, Pods, and what bootstrap data has started. */
#pragma once

#include "lib/base/list.h"

/* Everything that bootstrap data starts inherits this variable, with the assignment's ID. */
#define ASSIGNMENT_VARIABLE "INSTANCE_ID"

typedef struct ProcessSearch {
    int64_t min_kubelet_age_seconds;
    const char *assignment_id; /* may be NULL, as may the next two */
    const char *runner_unit;   /* the bootstrap's, which keeps what has left its variables behind */
    const StringList *units;   /* those that the data has started */
} ProcessSearch;

typedef enum ProcessKinds {
    PROCESS_KUBELET = 1 << 0,
    PROCESS_OF_POD = 1 << 1,
    PROCESS_OF_UNIT = 1 << 2,
    PROCESS_OF_DATA = 1 << 3,
} ProcessKinds;

/* Adds a few words for each kind of process to `descriptions`, which may be NULL, and returns the kinds found. */
ProcessKinds processes_find(const ProcessSearch *search, StringList *descriptions);
/* Signals what the data's commands have left running, but for programs that keep the host reachable. Returns whether
 * there was any. */
bool processes_signal_those_of_data(const ProcessSearch *search, int signal);
