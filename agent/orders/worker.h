/* Carries out the host's orders: its assignment, and the work in its status. The work itself is done by the runner, a
 * process of its own that outlives the agent. docs/architecture.md describes the whole. */
#pragma once

#include "agent/hooks/hook.h"
#include "agent/orders/redirect_work.h"
#include "agent/work/settings.h"
#include "lib/api/host.h"
#include "lib/api/report.h"
#include "lib/kube/client.h"

/* All that is pointed to is borrowed, must outlive the Worker, and is read afresh each time that it is needed. */
typedef struct WorkerOptions {
    const WorkSettings *settings;
    const HookSettings *hook_settings;
    const Inventory *inventory;
    const NodeIdentity *node;
    const char *boot_id;
    const char *state_dir;
    const char *hooks_dir; /* NULL for the usual two */
    const StringMap *profile_hooks;
    const Executor *executor;
    /* Called from the loop, never from a call below, once a report has changed. `has_ended` says that work which may
     * have changed the host is over. */
    void (*changed)(bool has_ended, void *userdata);
    RedirectTaker take_redirect;
    void *userdata;
} WorkerOptions;

typedef struct Worker Worker;

/* Has a report when it returns, from what the state folder holds. */
Worker *worker_new(const WorkerOptions *options);
/* A runner carries on. */
void worker_free(Worker *worker);
DEFINE_AUTO(Worker *, worker_free)

/* Call it on every change of the FerruleHost, its status included, and after a change of the settings. `host` is
 * copied from. It is NULL while the object is missing or has not been seen, which starts and resets nothing. `client`
 * is borrowed until the next call, so pass NULL for both before freeing it. */
void worker_set_host(Worker *worker, const Host *host, KubeClient *client);

/* Whether the assignment that the host still has in its spec has been released. */
bool worker_has_released(const Worker *worker);
/* The ID of the assignment in the state folder that has not been released; NULL if there is none. */
const char *worker_held_assignment(const Worker *worker);
/* Adds the results and the capabilities. */
void worker_describe(const Worker *worker, ReportStatus *report);
