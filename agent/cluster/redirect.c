#include "agent/cluster/redirect.h"

#include <ctype.h>

#include "agent/cluster/kubeconfig.h"
#include "agent/enrollment/enroller.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define NEXT_IDENTITY_FILE "next-identity.json"
#define MAX_SERVER_BYTES 512
#define SAVE_RETRY SECONDS(15)

struct Redirect {
    sd_event *loop;
    UplinkOptions options;
    Uplink *present;
    IdentityStore next;
    Uplink *trial; /* NULL unless a redirect is pending */
    char *held_assignment;
    ConnectionStatus waiting; /* its reason and message */
    Timer decider;
};

static const KubeConfig *next_kubeconfig(const Redirect *redirect) {
    return &redirect->next.stored.redirection->kubeconfig;
}

static void on_trial(void *userdata) {
    Redirect *redirect = userdata;
    timer_start(&redirect->decider, 0);
}

static void start_trial(Redirect *redirect) {
    const KubeConfig *next = next_kubeconfig(redirect);
    log_info("trying %s, namespace %s, as a redirect says", next->server, next->namespace);
    UplinkOptions options = redirect->options;
    options.identity = &redirect->next;
    options.is_trial = true;
    options.changed = on_trial;
    options.userdata = redirect;
    uplink_free(redirect->trial);
    redirect->trial = uplink_new(redirect->loop, &options, next);
    connection_status_set(&redirect->waiting, CONNECTION_CONNECTING, REASON_Connecting, "Waiting for the API server.");
    uplink_set_leaving(redirect->present, true);
}

static void end_trial(Redirect *redirect) {
    uplink_free(TAKE(redirect->trial));
    identity_clear(&redirect->next.stored);
    uplink_set_leaving(redirect->present, false);
}

/* For a redirect that is over in any case. Should its file stay, the next agent finds that out again. */
static void drop_pending(Redirect *redirect) {
    Error error;
    if (file_remove_durably(redirect->next.path, &error) < 0)
        log_warning("%s", error.message);
    end_trial(redirect);
}

static bool is_present_kubeconfig(const Redirect *redirect, const KubeConfig *kubeconfig) {
    AUTO(agent_status_clear) AgentStatus present = {0};
    uplink_describe(redirect->present, &present);
    AUTO(free) char *hash = kube_config_hash(kubeconfig);
    return streq(hash, present.connection.kubeconfig_hash);
}

/* The switch would leave the controller here without the operation's result, and so with its cordon. */
static bool awaits_end_of_operation(const Redirect *redirect) {
    AUTO(agent_status_clear) AgentStatus present = {0};
    uplink_describe(redirect->present, &present);
    const Host *host = uplink_host(redirect->present);
    if (!host || present.connection.state != CONNECTION_CONNECTED)
        return false;
    FOR_EACH(order, &host->work)
        if (!streq(order->kind, WORK_LOGS))
            return true;
    return false;
}

static const char *assignment_of(const Host *host) {
    return host && host->spec.assignment ? host->spec.assignment->id : NULL;
}

/* Its state is CONNECTION_CONNECTED if nothing stands in the way of the switch. */
static ConnectionStatus find_obstacle(const Redirect *redirect) {
    AUTO(agent_status_clear) AgentStatus trial = {0};
    uplink_describe(redirect->trial, &trial);
    ConnectionStatus status = TAKE(trial.connection);
    if (status.state != CONNECTION_CONNECTED)
        return status;

    const Host *there = uplink_host(redirect->trial);
    const char *assignment = redirect->held_assignment ?: assignment_of(uplink_host(redirect->present));
    if (!there)
        connection_status_set(&status, CONNECTION_CONNECTING, REASON_NotApproved,
                              "The FerruleHost there does not have this host's key in spec.user.");
    else if (assignment && !streq(assignment, assignment_of(there)))
        connection_status_set(&status, CONNECTION_CONNECTING, REASON_AssignmentDiffers,
                              "This host has the assignment %s, and its FerruleHost there has %s.", assignment,
                              assignment_of(there) ?: "none");
    else if (awaits_end_of_operation(redirect))
        connection_status_set(&status, CONNECTION_CONNECTING, REASON_HostBusy,
                              "The next connection works. Waiting for the controller here to end its operation.");
    return status;
}

static int switch_over(Redirect *redirect, Error *error) {
    IdentityStore *identity = redirect->options.identity;
    AUTO(identity_clear) Identity next = identity_store_copy(&redirect->next);
    server_marks_update(&next.machine, &identity->stored.machine);
    int r = identity_store_save(identity, &next, error);
    if (r < 0)
        return r;
    const KubeConfig *kubeconfig = &next.redirection->kubeconfig;
    log_info("switched to %s, namespace %s", kubeconfig->server, kubeconfig->namespace);
    drop_pending(redirect);
    uplink_set_kubeconfig(redirect->present, kubeconfig);
    return 0;
}

/* libcurl says how many milliseconds a try took, which is not worth a write of the report. */
static bool differ_in_words(const char *a, const char *b) {
    for (;; a++, b++) {
        while (isdigit((unsigned char)*a))
            a++;
        while (isdigit((unsigned char)*b))
            b++;
        if (*a != *b || !*a)
            return *a != *b;
    }
}

static void decide(void *userdata) {
    Redirect *redirect = userdata;
    if (!redirect->trial)
        return;
    AUTO(connection_status_clear) ConnectionStatus status = find_obstacle(redirect);
    Error error;
    if (status.state == CONNECTION_CONNECTED && switch_over(redirect, &error) < 0) {
        connection_status_set(&status, CONNECTION_CONNECTING, REASON_StateNotWritable, "%s", error.message);
        timer_start(&redirect->decider, SAVE_RETRY);
    }
    ConnectionStatus *waiting = &redirect->waiting;
    if (redirect->trial && streq(status.reason, waiting->reason) &&
        !differ_in_words(status.message ?: "", waiting->message ?: ""))
        return;
    if (redirect->trial && !streq(status.reason, waiting->reason))
        log_info("the redirect waits (%s): %s", status.reason, status.message);
    connection_status_clear(waiting);
    *waiting = TAKE(status);
    redirect->options.changed(redirect->options.userdata);
}

/* A certificate of the old authority may be accepted today, and no longer once the token has expired. */
static bool needs_new_certificate(const Identity *identity, const KubeConfig *next) {
    return enroller_is_needed(next) && next->token && !streq(identity->cluster.ca_pem, next->ca_pem);
}

static int cancel(Redirect *redirect, Error *error) {
    int r = file_remove_durably(redirect->next.path, error);
    if (r >= 0)
        end_trial(redirect);
    return r;
}

int redirect_set(Redirect *redirect, const KubeConfig *next, Error *error) {
    if (is_present_kubeconfig(redirect, next))
        return cancel(redirect, error);

    AUTO(identity_clear) Identity identity = identity_store_copy(redirect->options.identity);
    schema_free(&redirection_schema, identity.redirection);
    identity.redirection = schema_duplicate(&redirection_schema, &(Redirection){*next});
    string_set(&identity.request_name, NULL);
    string_set(&identity.request_purpose, NULL);
    if (needs_new_certificate(&identity, next))
        string_set(&identity.certificate_pem, NULL);
    int r = kubeconfig_digest(redirect->options.flags->kubeconfig, &identity.redirection->file_digest, error);
    r = r ?: identity_store_save(&redirect->next, &identity, error);
    if (r >= 0)
        start_trial(redirect);
    return r;
}

void redirect_refresh(Redirect *redirect, const char *held_assignment) {
    string_set(&redirect->held_assignment, held_assignment);
    if (!redirect->trial)
        return;
    uplink_refresh(redirect->trial);
    timer_start_within(&redirect->decider, 0);
}

void redirect_note_file(Redirect *redirect) {
    const char *flag = redirect->options.flags->kubeconfig;
    if (redirect->trial && kubeconfig_overrules(flag, redirect->next.stored.redirection)) {
        log_info("the kubeconfig has changed, which ends the pending redirect");
        drop_pending(redirect);
    }

    IdentityStore *store = redirect->options.identity;
    if (!store->stored.redirection || !kubeconfig_overrules(flag, store->stored.redirection))
        return;
    log_info("the kubeconfig has changed, and replaces the one from a redirect");
    AUTO(identity_clear) Identity identity = identity_store_copy(store);
    schema_free(&redirection_schema, TAKE(identity.redirection));
    Error error;
    if (identity_store_save(store, &identity, &error) < 0)
        log_warning("%s", error.message);
}

static void resume(Redirect *redirect) {
    AUTO(free) char *path = xasprintf("%s/" NEXT_IDENTITY_FILE, redirect->options.flags->state_dir);
    Error error;
    int r = identity_store_read(&redirect->next, path, &error);
    if (r < 0 && r != -ENOENT)
        log_warning("a pending redirect is lost, and must be ordered again: %s", error.message);
    if (!redirect->next.stored.redirection || redirect->options.identity->fault_reason)
        return;
    if (is_present_kubeconfig(redirect, next_kubeconfig(redirect))) /* the agent ended in the middle of the switch */
        drop_pending(redirect);
    else
        start_trial(redirect);
}

Redirect *redirect_new(sd_event *loop, const UplinkOptions *options, Uplink *present) {
    Redirect *redirect = NEW(Redirect);
    *redirect = (Redirect){loop, *options, present};
    timer_init(&redirect->decider, loop, decide, redirect);
    resume(redirect);
    redirect_note_file(redirect);
    return redirect;
}

void redirect_free(Redirect *redirect) {
    if (!redirect)
        return;
    uplink_free(redirect->trial);
    timer_clear(&redirect->decider);
    identity_store_clear(&redirect->next);
    connection_status_clear(&redirect->waiting);
    free(redirect->held_assignment);
    free(redirect);
}

void redirect_describe(const Redirect *redirect, ReportStatus *report) {
    if (!redirect->trial)
        return;
    const KubeConfig *next = next_kubeconfig(redirect);
    AUTO(free) char *server = text_clean_line(next->server, MAX_SERVER_BYTES);
    const RedirectStatus status = {server, next->namespace, redirect->waiting.reason, redirect->waiting.message};
    report->redirect = schema_duplicate(&redirect_status_schema, &status);
}
