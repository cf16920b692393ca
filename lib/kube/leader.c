#include "lib/kube/leader.h"

#include <limits.h>
#include <unistd.h>

#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/blocking.h"
#include "lib/kube/lease.h"

#define LEASE_SECONDS 15
#define RENEW_DEADLINE SECONDS(10)
#define RETRY_PERIOD SECONDS(2)
#define REQUEST_TIMEOUT SECONDS(4) /* leaves time for a second try, on a new connection */

struct Leader {
    KubeClient *client;
    KubeClientOptions client_options;
    const char *lease_name;
    char *identity;
    LeaderChanged changed;
    void *userdata;

    Lease seen;
    Usec seen_at;
    Usec claimed_at; /* when the latest claim was sent */
    bool leading;
    char *last_note;
    KubeCall *call;
    Timer retry;
    Timer deadline;
};

static void request(Leader *leader, KubeVerb verb, const json_t *body, KubeDone done) {
    const char *namespace = kube_client_config(leader->client)->namespace;
    kube_send(leader->client, &(KubeRequest){verb, &lease_kind, namespace, leader->lease_name, .body = body},
              &leader->call, done, leader);
}

static void wait_because(Leader *leader, const char *reason) {
    if (!streq(leader->last_note, reason))
        log_info("Lease %s: %s", leader->lease_name, reason);
    string_set(&leader->last_note, reason);
    timer_start(&leader->retry, random_jitter(RETRY_PERIOD));
}

static void observe(Leader *leader, const json_t *json) {
    Lease lease = {0};
    if (schema_decode(&lease_schema, json, &lease, NULL) < 0 ||
        !streq(lease.meta.resource_version, leader->seen.meta.resource_version))
        leader->seen_at = clock_monotonic();
    lease_clear(&leader->seen);
    leader->seen = lease;
}

static void on_deadline(void *userdata) {
    Leader *leader = userdata;
    kube_cancel(&leader->call);
    timer_stop(&leader->retry);
    timer_stop(&leader->deadline);
    leader->leading = false;
    leader->changed(false, leader->userdata);
}

static void on_claimed(const KubeReply *reply, void *userdata) {
    Leader *leader = userdata;
    Usec spent = clock_monotonic() - leader->claimed_at;
    if (reply->problem || spent >= RENEW_DEADLINE) {
        wait_because(leader, reply->problem ?: "the renewal took too long");
        return;
    }
    observe(leader, reply->body);
    timer_start(&leader->deadline, RENEW_DEADLINE - spent);
    wait_because(leader, "this controller leads");
    if (!leader->leading) {
        leader->leading = true;
        leader->changed(true, leader->userdata);
    }
}

static void claim(Leader *leader, bool exists) {
    json_auto_t *body = lease_renewal(leader->identity, LEASE_SECONDS);
    if (!streq(leader->seen.holder, leader->identity)) {
        json_put_at(body, "spec.acquireTime", json_incref(json_at(body, "spec.renewTime")));
        json_put_at(body, "spec.leaseTransitions", json_integer(leader->seen.transitions + exists));
    }
    if (exists)
        json_put_at(body, "metadata.resourceVersion", json_string(leader->seen.meta.resource_version));
    else
        json_object_update_new(body, kube_object_new(&lease_kind, NULL, leader->lease_name));
    leader->claimed_at = clock_monotonic();
    request(leader, exists ? KUBE_MERGE_PATCH : KUBE_CREATE, body, on_claimed);
}

static void on_read(const KubeReply *reply, void *userdata) {
    Leader *leader = userdata;
    if (reply->problem && reply->status != 404) {
        wait_because(leader, reply->problem);
        return;
    }
    if (!reply->problem)
        observe(leader, reply->body);

    /* A deleted Lease counts as held until its time is up, since its holder may not have noticed. */
    const Lease *lease = &leader->seen;
    bool expired = clock_monotonic() - leader->seen_at > SECONDS(lease->duration_seconds);
    if (text_is_empty(lease->holder) || streq(lease->holder, leader->identity) || expired) {
        claim(leader, !reply->problem);
    } else if (leader->leading) {
        on_deadline(leader);
    } else {
        AUTO(free) char *reason = xasprintf("standing by while %s leads", lease->holder);
        wait_because(leader, reason);
    }
}

static void on_retry(void *userdata) {
    request(userdata, KUBE_GET, NULL, on_read);
}

Leader *leader_new(sd_event *loop, const KubeConfig *config, const char *field_manager, const char *lease_name,
                   LeaderChanged changed, void *userdata) {
    char hostname[HOST_NAME_MAX + 1] = "";
    gethostname(hostname, sizeof hostname - 1);
    AUTO(free) char *id = random_id();

    Leader *leader = NEW(Leader);
    *leader = (Leader){
        .client_options = {field_manager, REQUEST_TIMEOUT, .strict = true},
        .lease_name = lease_name,
        .identity = xasprintf("%s_%s", hostname, id),
        .changed = changed,
        .userdata = userdata,
    };
    leader->client = kube_client_new(loop, config, &leader->client_options);
    timer_init(&leader->retry, loop, on_retry, leader);
    timer_init(&leader->deadline, loop, on_deadline, leader);
    timer_start(&leader->retry, 0);
    return leader;
}

void leader_resign(Leader *leader) {
    Error error;
    AUTO(sd_event_unref) sd_event *loop = NULL; /* one that has ended cannot be run again */
    if (!TAKE(leader->leading) || loop_new(&loop, NULL) < 0)
        return;
    const KubeConfig *config = kube_client_config(leader->client);
    AUTO(kube_client_free) KubeClient *client = kube_client_new(loop, config, &leader->client_options);

    /* Tested by holder and not by version, because a renewal may just have been cut off. */
    json_auto_t *patch = json_pack("[{s:s, s:s, s:s}, {s:s, s:s}]", "op", "test", "path", "/spec/holderIdentity",
                                   "value", leader->identity, "op", "remove", "path", "/spec/holderIdentity");
    const KubeRequest request = {KUBE_JSON_PATCH, &lease_kind, config->namespace, leader->lease_name, .body = patch};
    if (kube_request(client, &request, NULL, &error) < 0)
        log_warning("cannot hand back the Lease %s: %s", leader->lease_name, error.message);
}

void leader_free(Leader *leader) {
    kube_client_free(leader->client);
    timer_clear(&leader->retry);
    timer_clear(&leader->deadline);
    lease_clear(&leader->seen);
    free(leader->identity);
    free(leader->last_note);
    free(leader);
}
