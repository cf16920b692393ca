/* The agent's side of the management cluster. With an existing credential it keeps a session; with an enrollment
 * kubeconfig it first gets a certificate for one; with neither it does nothing. */
#pragma once

#include "agent/config/config.h"
#include "agent/config/options.h"
#include "agent/enrollment/identity.h"
#include "lib/api/agent_status.h"
#include "lib/api/host.h"
#include "lib/kube/client.h"

/* All that is pointed to is borrowed, must outlive the Uplink, and is read afresh each time that it is needed. */
typedef struct UplinkOptions {
    const AgentOptions *flags;
    const AgentConfig *config;
    IdentityStore *identity;
    const Inventory *inventory;
    const char *boot_id;
    bool may_be_one_of_many; /* that start now: the first connection then waits for a random time */
    bool is_trial;           /* it enrolls, and finds out whether it could connect; the next two are then not called */
    json_t *(*build_report)(void *userdata);
    /* `host` is NULL if it cannot be seen. `client` holds until the next call. */
    void (*host_changed)(const Host *host, KubeClient *client, void *userdata);
    /* From the loop, after the call above or a change in what uplink_describe() says. */
    TimerCallback changed;
    void *userdata;
} UplinkOptions;

typedef struct Uplink Uplink;

/* The kubeconfig is copied, and has no server if there is no cluster. */
Uplink *uplink_new(sd_event *loop, const UplinkOptions *options, const KubeConfig *kubeconfig);
void uplink_set_kubeconfig(Uplink *uplink, const KubeConfig *kubeconfig);
void uplink_free(Uplink *uplink);

/* The report, the host name or the settings may have changed. */
void uplink_refresh(Uplink *uplink);
/* After SIGHUP: hands the host over again, and ends the pause after a failed request for a certificate. */
void uplink_reload(Uplink *uplink);

/* Says whether a redirect is pending. */
void uplink_set_leaving(Uplink *uplink, bool is_leaving);

/* NULL if it cannot be seen. */
const Host *uplink_host(const Uplink *uplink);
/* Fills in the host, the connection and the identity. */
void uplink_describe(const Uplink *uplink, AgentStatus *status);
const KubeClient *uplink_client(const Uplink *uplink);
