/* Decides which Node is a host's. A report is only a claim: the proof is that the Node's kubelet runs in the same boot
 * as the agent. Once proved, the link is written on the Node, where it outlives reboots and the host's status.
 *
 * The host can read these messages, so they say nothing of a Node but its name. */
#pragma once

#include "controller/runtime/plan.h"
#include "lib/api/host.h"
#include "lib/api/node.h"
#include "lib/api/report.h"

typedef struct LinkView {
    const Host *host;
    const ReportStatus *report; /* NULL if there is none yet */
    const char *workload;       /* where the Nodes are; NULL for the controller's own cluster */
    const Node *named;          /* the Node of the reported name */
    const Node *marked;         /* a Node that carries this host's annotation */
    int64_t clock_lead_seconds; /* of our clock over that of the Nodes' API server */
} LinkView;

typedef struct Link {
    const Node *node; /* NULL if there is no link */
    const char *provider_id;
    Reason reason;
    char *message;
    json_t *patch; /* what the Node still lacks; may be NULL */
} Link;

Link link_decide(const LinkView *view);
void link_clear(Link *link);
DEFINE_AUTO_CLEAR(Link, link_clear)

/* Before a bootstrap starts: a Node that would make the join fail, if there is one, and whether it is provably a
 * leftover of this very host, which may be deleted. */
const Node *link_find_obstacle(const LinkView *view, bool *ret_is_leftover);

/* The Node that was linked under the host's present assignment, or would have been but for the release; or NULL. */
const Node *link_find_assigned_node(const LinkView *view);

/* A dead host that comes back to its release registers its deleted Node again. This marks that Node as the assignment's
 * while the boot ID still proves it, so that it is deleted after the release's reboot. */
void link_plan_late_node(Plan *plan, const LinkView *view);

/* Shows HardwareHealthy on the Node, unless it is there already. */
void link_plan_hardware_condition(Plan *plan, const LinkView *view, const Node *node, const Condition *hardware,
                                  Timestamp now);
