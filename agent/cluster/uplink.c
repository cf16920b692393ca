#include "agent/cluster/uplink.h"

#include "agent/cluster/session.h"
#include "agent/enrollment/enroller.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

struct Uplink {
    sd_event *loop;
    UplinkOptions options;
    KubeConfig kubeconfig;
    char *kubeconfig_hash;      /* as it was given, before --namespace */
    Enroller *enroller;         /* NULL unless the host uses a key of its own */
    SigningRequest *withdrawal; /* from where the host was pending before */
    Session *session;
    bool cannot_pin;
    bool is_leaving;
    Timer first_wait; /* nothing is sent while it runs */
    Timer decider;
    Timer notice_timer;
    char *told;       /* the description that `changed` was last called for */
    bool host_is_new; /* since then */
};

static const char *given_name(const Uplink *uplink) {
    return uplink->options.flags->name ?: uplink->options.config->name;
}

static char *wanted_name(const Uplink *uplink) {
    const char *name = given_name(uplink) ?: uplink->options.identity->stored.name;
    return text_lower(xstrdup(name ?: uplink->options.inventory->os.hostname ?: "localhost"));
}

/* A certificate is for the name that it was issued to. */
static char *name_in_use(const Uplink *uplink) {
    bool is_enrolled = uplink->enroller && enroller_has_certificate(uplink->enroller);
    return is_enrolled ? xstrdup(uplink->options.identity->stored.name) : wanted_name(uplink);
}

const Host *uplink_host(const Uplink *uplink) {
    const Host *host = uplink->session ? session_host(uplink->session) : NULL;
    /* A watch stays open for a while after another key has taken the name. */
    bool is_anothers = host && uplink->enroller && !streq(host->spec.user, enroller_user(uplink->enroller));
    return is_anothers ? NULL : host;
}

static void on_news(void *userdata) {
    Uplink *uplink = userdata;
    timer_start_within(&uplink->decider, 0);
}

static void on_host_changed(void *userdata) {
    Uplink *uplink = userdata;
    KubeClient *client = uplink->session ? session_client(uplink->session) : NULL;
    if (uplink->enroller && uplink_host(uplink))
        enroller_note_host(uplink->enroller, &uplink_host(uplink)->meta);
    if (!uplink->options.is_trial)
        uplink->options.host_changed(uplink_host(uplink), client, uplink->options.userdata);
    uplink->host_is_new = true;
}

static json_t *build_report(void *userdata) {
    const Uplink *uplink = userdata;
    return uplink->options.build_report(uplink->options.userdata);
}

static void end_session(Uplink *uplink) {
    Session *session = TAKE(uplink->session);
    if (session)
        on_host_changed(uplink);
    session_free(session);
}

static void keep_session(Uplink *uplink, const KubeConfig *credential) {
    AUTO(free) char *name = name_in_use(uplink);
    if (uplink->session && (!credential || !session_fits(uplink->session, credential, name)))
        end_session(uplink);
    if (uplink->session) {
        session_set_credential(uplink->session, credential);
    } else if (credential) {
        const SessionOptions options = {
            uplink->options.config,   uplink->options.boot_id, build_report, on_host_changed, on_news, uplink,
            uplink->options.is_trial,
        };
        uplink->session = session_new(uplink->loop, credential, name, &options);
    }
}

static void enroll(Uplink *uplink) {
    AUTO(free) char *name = wanted_name(uplink);
    AUTO(connection_status_clear) ConnectionStatus connection = {0};
    if (uplink->session)
        session_describe(uplink->session, &connection);
    enroller_update(uplink->enroller, &(EnrollerInput){
                                          .name = name,
                                          .connection = &connection,
                                          .refusal = uplink->session ? session_refusal(uplink->session) : 0,
                                          .is_leaving = uplink->is_leaving,
                                      });
    keep_session(uplink, enroller_credential(uplink->enroller));
}

static void use_ready_made_credential(Uplink *uplink) {
    keep_session(uplink, uplink->kubeconfig.server ? &uplink->kubeconfig : NULL);
    const Host *host = uplink_host(uplink);
    Error error;
    int r = host ? identity_store_pin(uplink->options.identity, host->meta.name, uplink->options.inventory, &error) : 0;
    if (r < 0 && !uplink->cannot_pin)
        log_warning("the host's name is not pinned: %s", error.message);
    uplink->cannot_pin = r < 0;
}

static void tell_if_changed(void *userdata) {
    Uplink *uplink = userdata;
    AUTO(agent_status_clear) AgentStatus status = {0};
    uplink_describe(uplink, &status);
    /* A heartbeat is no news, nor is the second by which a Date header is rounded. */
    status.connection.last_heartbeat = (Timestamp){0};
    status.connection.clock_skew_seconds.value /= 2;
    json_auto_t *json = agent_status_encode(&status);
    AUTO(free) char *text = json_to_text(json);
    if (!TAKE(uplink->host_is_new) && streq(text, uplink->told))
        return;
    string_set(&uplink->told, text);
    uplink->options.changed(uplink->options.userdata);
}

static void decide(void *userdata) {
    Uplink *uplink = userdata;
    if (uplink->withdrawal && signing_request_state(uplink->withdrawal)->ended)
        signing_request_free(TAKE(uplink->withdrawal));
    bool may_connect = !uplink->options.identity->fault_reason && !timer_is_running(&uplink->first_wait);
    if (may_connect && uplink->enroller)
        enroll(uplink);
    else if (may_connect)
        use_ready_made_credential(uplink);
    timer_start_within(&uplink->notice_timer, 0);
}

/* Another address may be the same cluster's, where the next request takes the place of this one anyway. */
static void withdraw_if_leaving(Uplink *uplink, const KubeConfig *next) {
    const KubeConfig *present = &uplink->kubeconfig;
    bool is_same_place = streq(present->ca_pem, next->ca_pem) &&
                         streq(present->namespace, uplink->options.flags->namespace ?: next->namespace);
    signing_request_free(TAKE(uplink->withdrawal));
    if (uplink->enroller && next->server && !is_same_place)
        uplink->withdrawal = enroller_withdraw(uplink->enroller);
}

void uplink_set_kubeconfig(Uplink *uplink, const KubeConfig *kubeconfig) {
    AUTO(free) char *hash = kube_config_hash(kubeconfig);
    if (streq(hash, uplink->kubeconfig_hash))
        return;
    string_set(&uplink->kubeconfig_hash, hash);
    withdraw_if_leaving(uplink, kubeconfig);
    kube_config_clear(&uplink->kubeconfig);
    schema_copy(&kube_config_schema, kubeconfig, &uplink->kubeconfig);
    const Redirection *redirection = uplink->options.identity->stored.redirection;
    bool is_redirected = redirection && schema_equal(&kube_config_schema, kubeconfig, &redirection->kubeconfig);
    if (kubeconfig->server && uplink->options.flags->namespace && !is_redirected)
        string_set(&uplink->kubeconfig.namespace, uplink->options.flags->namespace);

    /* What the earlier cluster said of the certificate says nothing of what this one will. */
    end_session(uplink);
    enroller_free(TAKE(uplink->enroller));
    const EnrollerOptions options = {
        &uplink->kubeconfig,
        uplink->options.config,
        uplink->options.identity,
        uplink->options.inventory,
        on_news,
        uplink,
    };
    if (enroller_is_needed(&uplink->kubeconfig))
        uplink->enroller = enroller_new(uplink->loop, &options);
    decide(uplink);
}

Uplink *uplink_new(sd_event *loop, const UplinkOptions *options, const KubeConfig *kubeconfig) {
    Uplink *uplink = NEW(Uplink);
    *uplink = (Uplink){.loop = loop, .options = *options};
    timer_init(&uplink->first_wait, loop, decide, uplink);
    timer_init(&uplink->decider, loop, decide, uplink);
    timer_init(&uplink->notice_timer, loop, tell_if_changed, uplink);
    if (options->may_be_one_of_many && kubeconfig->server)
        timer_start(&uplink->first_wait, random_below(agent_config_client_options(options->config).spread));
    uplink_set_kubeconfig(uplink, kubeconfig);
    return uplink;
}

void uplink_free(Uplink *uplink) {
    if (!uplink)
        return;
    end_session(uplink);
    enroller_free(uplink->enroller);
    signing_request_free(uplink->withdrawal);
    timer_clear(&uplink->first_wait);
    timer_clear(&uplink->decider);
    timer_clear(&uplink->notice_timer);
    kube_config_clear(&uplink->kubeconfig);
    free(uplink->kubeconfig_hash);
    free(uplink->told);
    free(uplink);
}

void uplink_refresh(Uplink *uplink) {
    if (uplink->session)
        session_refresh(uplink->session);
    on_news(uplink);
}

void uplink_reload(Uplink *uplink) {
    on_host_changed(uplink);
    if (uplink->enroller)
        enroller_retry(uplink->enroller);
}

void uplink_set_leaving(Uplink *uplink, bool is_leaving) {
    uplink->is_leaving = is_leaving;
}

void uplink_describe(const Uplink *uplink, AgentStatus *status) {
    const IdentityStore *identity = uplink->options.identity;
    status->identity.warning = xstrdup(identity->warning);
    if (identity->fault_reason) {
        connection_status_set(&status->connection, CONNECTION_DISCONNECTED, identity->fault_reason, "%s",
                              identity->warning);
        return;
    }
    if (!uplink->kubeconfig.server) {
        connection_status_set(&status->connection, CONNECTION_NOT_CONFIGURED, REASON_NoKubeconfig,
                              "No cluster is configured. To join a fleet, run: ferrulectl enroll FILE");
        return;
    }
    const Host *host = uplink_host(uplink);
    status->name = name_in_use(uplink);
    status->namespace = xstrdup(uplink->kubeconfig.namespace);
    status->phase = host && host->status.phase ? xstrdup(host_phase_names[host->status.phase]) : NULL;
    status->connection.server = xstrdup(uplink->kubeconfig.server);
    status->connection.kubeconfig_hash = xstrdup(uplink->kubeconfig_hash);
    if (timer_is_running(&uplink->first_wait))
        connection_status_set(&status->connection, CONNECTION_CONNECTING, REASON_Connecting,
                              "Waiting for a random part of a heartbeat interval, so that hosts that start together "
                              "do not connect together.");
    if (uplink->session)
        session_describe(uplink->session, &status->connection);
    if (uplink->enroller)
        enroller_describe(uplink->enroller, &status->connection, &status->identity);
    if (given_name(uplink) && !streq(given_name(uplink), status->name))
        string_take(&status->identity.warning, xasprintf("The name %s is not used: this key is approved for %s.",
                                                         given_name(uplink), status->name));
}

const KubeClient *uplink_client(const Uplink *uplink) {
    return uplink->session ? session_client(uplink->session) : NULL;
}
