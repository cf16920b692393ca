/* Versions of Kubernetes, such as v1.34.3 and v1.34.3+rke2r1. Either argument may be NULL. */
#pragma once

#include <stdbool.h>

/* Whether the kubelet is known to be of another version than the Machine's. Distributions add a suffix on one side, or
 * cut it short, so only one that contradicts the other counts. */
bool kubernetes_version_differs(const char *of_kubelet, const char *of_machine);

/* Whether kubeadm can go from one to the other: to a later release of the same or the next minor version. */
bool kubernetes_version_is_next_step(const char *from, const char *to);
