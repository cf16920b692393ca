#include "agent/cluster/session.h"

#include "agent/cluster/reporter.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/cache.h"
#include "lib/kube/lease.h"

#define BEATS_IN_A_LEASE 3
#define FIRST_BACKOFF MILLISECONDS(250)

struct Session {
    SessionOptions options;
    char *namespace;
    char *name;
    KubeClient *client;
    KubeCache *hosts;
    bool is_writing;    /* not until the host could be read, so that one who has no access asks for one thing only */
    Reporter *reporter; /* NULL until then, and in a trial */

    Timer beat_timer;
    KubeCall *beat;
    Failure beat_failure;
    int64_t beat_interval_seconds;
    Timestamp last_beat;
    bool in_own_phase;
    bool had_reported;
};

static bool is_refusal(int status) {
    return status == 401 || status == 403;
}

static void notify(const Session *session) {
    session->options.changed(session->options.userdata);
}

/* Hosts that start together, or find the API server again together, beat at once and then never in step. */
static Usec time_to_next_beat(Session *session) {
    Usec interval = SECONDS(session->beat_interval_seconds);
    bool in_own_phase = session->in_own_phase;
    session->in_own_phase = session->beat_failure.count == 0;
    if (session->beat_failure.count > 0)
        return random_backoff(session->beat_failure.count, FIRST_BACKOFF, interval);
    return in_own_phase ? random_jitter(interval) : random_below(interval);
}

static void on_beat_reply(const KubeReply *reply, void *userdata) {
    Session *session = userdata;
    failure_note(&session->beat_failure, reply);
    if (!reply->problem)
        session->last_beat = timestamp_now();
    timer_start_within(&session->beat_timer, time_to_next_beat(session));

    /* An open watch outlives the right to it. Ask again, and stop writing if the right has gone. */
    if (is_refusal(reply->status) && kube_cache_state(session->hosts)->live_since)
        kube_cache_restart(session->hosts);
    notify(session);
}

static void send_beat(void *userdata) {
    Session *session = userdata;
    if (session->beat)
        return;
    AUTO(free) char *name = host_dependent_name(session->name);
    json_auto_t *patch = lease_renewal(session->options.boot_id, BEATS_IN_A_LEASE * session->beat_interval_seconds);
    AUTO(string_map_clear) StringMap query = {0};
    string_map_set(&query, "dryRun", session->options.is_trial ? "All" : NULL);
    const KubeRequest request = {KUBE_MERGE_PATCH, &lease_kind,  session->namespace, name,
                                 .query = &query,  .body = patch};
    kube_send(session->client, &request, &session->beat, on_beat_reply, session);
}

static json_t *build_report(void *userdata) {
    const Session *session = userdata;
    return session->options.build_report(session->options.userdata);
}

static void on_reporter(void *userdata) {
    Session *session = userdata;
    /* A report that was made anew often comes with a new Lease. */
    bool has_reported = reporter_has_reported(session->reporter);
    if (has_reported && !session->had_reported && session->in_own_phase)
        timer_start(&session->beat_timer, 0);
    session->had_reported = has_reported;
    notify(session);
}

static void start_writing(Session *session) {
    const ReporterOptions options = {session->namespace, session->name, build_report, on_reporter, session};
    session->is_writing = true;
    session->reporter = session->options.is_trial ? NULL : reporter_new(session->client, &options);
    session->had_reported = true;
    timer_start(&session->beat_timer, 0);
}

static void stop_writing(Session *session) {
    session->is_writing = false;
    reporter_free(TAKE(session->reporter));
    kube_cancel(&session->beat);
    timer_stop(&session->beat_timer);
    failure_clear(&session->beat_failure);
    session->in_own_phase = false;
    session->last_beat = (Timestamp){0};
}

static void on_hosts(const void *before, const void *after, void *userdata) {
    Session *session = userdata;
    const KubeCacheState *state = kube_cache_state(session->hosts);
    if (before || after) {
        session->options.host_changed(session->options.userdata);
    } else if (state->live_since && !session->is_writing) {
        start_writing(session);
    } else if (state->live_since && session->beat_failure.problem && !is_refusal(session->beat_failure.status)) {
        timer_start(&session->beat_timer, 0);
        if (session->reporter)
            reporter_restart(session->reporter);
    } else if (is_refusal(state->problem_status)) {
        stop_writing(session);
    }
    notify(session);
}

Session *session_new(sd_event *loop, const KubeConfig *credential, const char *name, const SessionOptions *options) {
    const KubeClientOptions client_options = agent_config_client_options(options->config);
    Session *session = NEW(Session);
    *session = (Session){
        .options = *options,
        .namespace = xstrdup(credential->namespace),
        .name = xstrdup(name),
        .client = kube_client_new(loop, credential, &client_options),
        .beat_interval_seconds = options->config->heartbeat.interval_seconds,
    };
    timer_init(&session->beat_timer, loop, send_beat, session);
    session->hosts = kube_cache_new(session->client, &(KubeScope){&host_kind, session->namespace, name});
    kube_cache_subscribe(session->hosts, on_hosts, session);
    return session;
}

void session_free(Session *session) {
    if (!session)
        return;
    stop_writing(session);
    timer_clear(&session->beat_timer);
    kube_cache_free(session->hosts);
    kube_client_free(session->client);
    free(session->namespace);
    free(session->name);
    free(session);
}

bool session_fits(const Session *session, const KubeConfig *credential, const char *name) {
    const AgentConfig *config = session->options.config;
    return streq(session->name, name) && streq(session->namespace, credential->namespace) &&
           streq(kube_client_config(session->client)->server, credential->server) &&
           kube_client_options(session->client)->timeout == SECONDS(config->connection.timeout_seconds) &&
           session->beat_interval_seconds == config->heartbeat.interval_seconds;
}

void session_set_credential(Session *session, const KubeConfig *credential) {
    if (schema_equal(&kube_config_schema, credential, kube_client_config(session->client)))
        return;
    stop_writing(session);
    kube_client_reconfigure(session->client, credential);
    kube_cache_restart(session->hosts);
}

void session_refresh(Session *session) {
    if (session->reporter)
        reporter_refresh(session->reporter);
}

const Host *session_host(const Session *session) {
    return kube_cache_get(session->hosts, session->namespace, session->name);
}

KubeClient *session_client(const Session *session) {
    return session->client;
}

int session_refusal(const Session *session) {
    int status = kube_cache_state(session->hosts)->problem_status;
    return is_refusal(status) ? status : 0;
}

static void explain(const Session *session, ConnectionStatus *status, int code, const char *problem) {
    const ConnectionState state = CONNECTION_DISCONNECTED;
    if (code == 0)
        connection_status_set(status, state, REASON_Unreachable, "%s", problem);
    else if (code == 401)
        connection_status_set(status, state, REASON_CredentialRejected, "%s", problem);
    else if (code == 403)
        connection_status_set(status, state, REASON_NotApproved,
                              "No access to the FerruleHost %s/%s. It must exist and have this credential's user in "
                              "spec.user, and the controller must be running. The API server says: %s",
                              session->namespace, session->name, problem);
    else
        connection_status_set(status, state, REASON_RequestFailed, "%s", problem);
}

void session_describe(const Session *session, ConnectionStatus *status) {
    const KubeCacheState *watch = kube_cache_state(session->hosts);
    const Failure *report = session->reporter ? reporter_failure(session->reporter) : &(Failure){0};
    status->last_heartbeat = session->last_beat;
    status->clock_skew_seconds = kube_client_stats(session->client)->clock_skew_seconds;

    /* A watch that has merely expired is being opened again, as it is every so often. */
    if (watch->problem && watch->problem_status != 410)
        explain(session, status, watch->problem_status, watch->problem);
    else if (watch->synced && !session_host(session))
        connection_status_set(status, CONNECTION_DISCONNECTED, REASON_HostNotFound,
                              "There is no FerruleHost %s/%s. Nothing on this host is changed because of that.",
                              session->namespace, session->name);
    else if (session->beat_failure.problem)
        explain(session, status, session->beat_failure.status, session->beat_failure.problem);
    else if (report->problem)
        explain(session, status, report->status, report->problem);
    else if (!session->last_beat.seconds)
        connection_status_set(status, CONNECTION_CONNECTING, REASON_Connecting, "Waiting for the API server.");
    else if (session->reporter && !reporter_has_reported(session->reporter))
        connection_status_set(status, CONNECTION_CONNECTING, REASON_Connecting,
                              "Waiting for the FerruleReport, which the controller makes.");
    else
        status->state = CONNECTION_CONNECTED;
}
