/* When a static Pod such as kube-vip does not start, kubeadm says only that it has timed out. The kubelet knows why. */
#pragma once

#include "agent/work/run.h"

/* Which container the kubelet has failed to start since then, and why; or NULL. It quotes only a name, a reason and an
 * image, so it may go into a status. Allocated. */
char *kubelet_errors_find(const Run *run, int64_t since_seconds);
