/* The work of the kind `redirect`, which needs no runner: it hands over the kubeconfig in a Secret, and is then done.
 */
#pragma once

#include "agent/orders/lane.h"
#include "lib/kube/client.h"

/* Keeps the agent's next kubeconfig, durably. */
typedef int (*RedirectTaker)(const KubeConfig *next, void *userdata, Error *error);

/* All is borrowed. Cancel `call` before the order or the client goes. */
typedef struct RedirectWork {
    Lane *lane;
    const char *boot_id;
    RedirectTaker take;
    void *userdata;
    const WorkOrder *order;
    KubeCall *call;
} RedirectWork;

/* Ends in a record, or in an obstacle of the lane. */
void redirect_work_try(RedirectWork *work, const WorkOrder *order, KubeClient *client, const char *namespace);
