/* Orders the `upgrade` operation of a Machine that Cluster API updates in place, and says how far it has come. Pure. */
#pragma once

#include "controller/runtime/reconciler.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/kubeadm_config.h"
#include "lib/api/operation.h"

/* Whatever is missing is NULL. */
typedef struct UpgradeView {
    const Machine *machine;
    const Cluster *cluster;
    const FerruleMachine *ferrule_machine;
    const Host *host;
    const KubeadmConfig *config;
    const Operation *operation; /* of the present try, or else of the one before it */
} UpgradeView;

/* The number of the present try. It goes up at each failure, so deleting a failed operation makes one that runs, and
 * deleting any other makes the same again. */
int64_t upgrade_try(const FerruleMachine *machine);
/* These two are allocated. The first needs the view's machines; the second is NULL once the update is done. */
char *upgrade_operation_name(const UpgradeView *view, int64_t attempt);
char *upgrade_describe_wait(const UpgradeView *view);

bool upgrade_is_pending(const Machine *machine);
void upgrade_decide(Plan *plan, const UpgradeView *view);
