#include "agent/enrollment/enroller.h"

#include "agent/enrollment/need.h"
#include "lib/api/csr.h"
#include "lib/api/enrollment_token.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/pem.h"

#define FIRST_PAUSE SECONDS(2)
#define LONGEST_PAUSE MINUTES(10)
/* A new certificate can be quicker than the Role that gives it access. */
#define PATIENCE_AFTER_ISSUE SECONDS(10)
/* A move deletes the FerruleHost that it has copied. To ask for approval again would bring it back. */
#define TIME_TO_LEAVE MINUTES(5)
#define ANNOTATION_DELETE_FOR_MOVE "clusterctl.cluster.x-k8s.io/delete-for-move"

struct Enroller {
    sd_event *loop;
    EnrollerOptions options;
    bool has_token;
    bool token_was_rejected;
    unsigned spread;

    /* From the stored identity. The credential has no server while there is no certificate for this namespace. */
    char *user;
    Certificate certificate;
    KubeConfig credential;

    Need need;
    char *name; /* as last asked for */
    SigningRequest *signing;
    OptionalInt clock_skew_seconds; /* as the latest request saw it */
    Reason reason;                  /* these two: how the latest request fares, or how it failed */
    char *message;
    unsigned attempts; /* since all was last well */
    Timer pause;
};

static bool holds_enrollment_token(const KubeConfig *kubeconfig) {
    AUTO(free) char *from_file = kubeconfig->token_file ? file_read_trimmed(kubeconfig->token_file) : NULL;
    AUTO(token_account_clear) TokenAccount account = {0};
    return !kubeconfig->certificate_pem && token_account_from_bearer(from_file ?: kubeconfig->token, &account);
}

bool enroller_is_needed(const KubeConfig *kubeconfig) {
    bool has_credential =
        kubeconfig->token || kubeconfig->token_file || kubeconfig->certificate_pem || kubeconfig->exec;
    return kubeconfig->server && (!has_credential || holds_enrollment_token(kubeconfig));
}

static KubeConfig without_credential(const KubeConfig *kubeconfig) {
    return (KubeConfig){
        .server = xstrdup(kubeconfig->server),
        .tls_server_name = xstrdup(kubeconfig->tls_server_name),
        .proxy_url = xstrdup(kubeconfig->proxy_url),
        .ca_pem = xstrdup(kubeconfig->ca_pem),
        .namespace = xstrdup(kubeconfig->namespace),
    };
}

/* A certificate is tried on whatever server the kubeconfig names, which may be the same cluster at a new address. */
static void read_identity(Enroller *enroller) {
    const Identity *identity = &enroller->options.identity->stored;
    string_take(&enroller->user, host_key_user(identity->key_pem));
    certificate_clear(&enroller->certificate);
    kube_config_clear(&enroller->credential);
    if (!streq(identity->cluster.namespace, enroller->options.kubeconfig->namespace) ||
        !certificate_parse(identity->certificate_pem, &enroller->certificate))
        return;
    enroller->credential = without_credential(enroller->options.kubeconfig);
    enroller->credential.certificate_pem = xstrdup(identity->certificate_pem);
    enroller->credential.key_pem = xstrdup(identity->key_pem);
}

static void note(Enroller *enroller, Reason reason, const char *message) {
    enroller->reason = reason;
    string_set(&enroller->message, message);
}

static void pause_after_failure(Enroller *enroller, Reason reason, const char *message) {
    if (enroller->need == NEED_RENEWAL)
        log_warning("the certificate was not renewed: %s", message);
    note(enroller, reason, message);
    timer_start(&enroller->pause, random_backoff(enroller->attempts, FIRST_PAUSE, LONGEST_PAUSE));
}

/* A host whose FerruleHost was made anew still has its certificate, and by then seldom a token that works. */
static bool asks_with_certificate(const Enroller *enroller) {
    return enroller->need == NEED_RENEWAL ||
           (enroller->need == NEED_APPROVAL_AGAIN && (!enroller->has_token || enroller->token_was_rejected));
}

/* Makes the key if need be, and names the request. */
static int record_request(Enroller *enroller, const char *name, Error *error) {
    const KubeConfig *kubeconfig = enroller->options.kubeconfig;
    AUTO(identity_clear) Identity identity = identity_store_copy(enroller->options.identity);
    int r = identity.key_pem ? 0 : host_key_generate(&identity.key_pem, error);
    if (r < 0)
        return r;
    const char *verb = enroller->need == NEED_RENEWAL ? "renew" : asks_with_certificate(enroller) ? "return" : "enroll";
    AUTO(free) char *purpose = xasprintf("%s %s/%s at %s", verb, kubeconfig->namespace, name, kubeconfig->server);
    if (!identity.request_name || !streq(purpose, identity.request_purpose)) {
        AUTO(free) char *id = random_id();
        string_take(&identity.request_name, xasprintf("ferrule-%s", id));
        string_set(&identity.request_purpose, purpose);
    }
    r = identity_store_save(enroller->options.identity, &identity, error);
    read_identity(enroller);
    return r;
}

static HostClaim make_claim(const Enroller *enroller, const char *name) {
    const Inventory *inventory = enroller->options.inventory;
    AUTO(server_marks_clear) ServerMarks marks = server_marks_of(inventory);
    return (HostClaim){
        .namespace = xstrdup(enroller->options.kubeconfig->namespace),
        .name = xstrdup(name),
        .vendor = xstrdup(inventory->system.vendor),
        .product = xstrdup(inventory->system.product),
        .serial = xstrdup(inventory->system.serial),
        .macs = TAKE(marks.macs),
        .returning = enroller->need == NEED_APPROVAL_AGAIN,
    };
}

static void start_signing(Enroller *enroller) {
    const Identity *identity = &enroller->options.identity->stored;
    const AgentConfig *config = enroller->options.config;
    bool by_token = !asks_with_certificate(enroller);
    AUTO(free) char *name = xstrdup(by_token ? enroller->name : identity->name);
    AUTO(free) char *request = NULL;
    Error error;
    enroller->attempts++;
    if (record_request(enroller, name, &error) < 0 || host_key_make_request(identity->key_pem, &request, &error) < 0) {
        pause_after_failure(enroller, REASON_StateNotWritable, error.message);
        return;
    }

    AUTO(host_claim_clear) HostClaim claim = make_claim(enroller, name);
    json_auto_t *csr = csr_new(identity->request_name, request, config->enrollment.certificate_seconds, &claim);
    const SigningRequestOptions options = {
        .credential = by_token ? enroller->options.kubeconfig : &enroller->credential,
        .client = agent_config_client_options(config),
        .csr = csr,
        .may_watch = by_token,
        .changed = enroller->options.changed,
        .userdata = enroller->options.userdata,
    };
    enroller->signing = signing_request_new(enroller->loop, &options);
}

SigningRequest *enroller_withdraw(const Enroller *enroller) {
    AUTO(free) char *request = NULL;
    if (!enroller->signing || asks_with_certificate(enroller) ||
        host_key_make_request(enroller->options.identity->stored.key_pem, &request, NULL) < 0)
        return NULL;
    AUTO(host_claim_clear) HostClaim claim = make_claim(enroller, enroller->name);
    claim.withdrawing = true;
    AUTO(free) char *id = random_id();
    AUTO(free) char *name = xasprintf("ferrule-%s", id);
    json_auto_t *csr = csr_new(name, request, enroller->options.config->enrollment.certificate_seconds, &claim);
    const EnrollerOptions *own = &enroller->options;
    const SigningRequestOptions options = {
        own->kubeconfig, agent_config_client_options(own->config), csr, true, own->changed, own->userdata,
    };
    return signing_request_new(enroller->loop, &options);
}

static void record_move(Enroller *enroller, bool was_moved) {
    if (enroller->options.identity->stored.was_moved == was_moved)
        return;
    AUTO(identity_clear) Identity identity = identity_store_copy(enroller->options.identity);
    identity.was_moved = was_moved;
    Error error;
    if (identity_store_save(enroller->options.identity, &identity, &error) < 0)
        log_warning("%s", error.message);
}

void enroller_note_host(Enroller *enroller, const ObjectMeta *host) {
    record_move(enroller, meta_annotation(host, ANNOTATION_DELETE_FOR_MOVE));
}

/* To ask for approval again would bring it back, as Pending, where it no longer belongs. */
static bool is_where_it_was_moved_from(const Enroller *enroller) {
    const Identity *identity = &enroller->options.identity->stored;
    return enroller->need == NEED_APPROVAL_AGAIN && identity->was_moved &&
           streq(identity->cluster.server, enroller->options.kubeconfig->server);
}

/* Forgets the request. Keeps the certificate, if `answer` brings one, and the address at which it is good. */
static int record_answer(Enroller *enroller, const SigningRequestState *answer, Error *error) {
    AUTO(identity_clear) Identity identity = identity_store_copy(enroller->options.identity);
    string_set(&identity.request_name, NULL);
    string_set(&identity.request_purpose, NULL);
    if (answer) {
        identity_pin(&identity, answer->host_name ?: enroller->name, enroller->options.inventory);
        string_set(&identity.certificate_pem, answer->certificate_pem);
    }
    if (answer || enroller->need == NEED_NOTHING) {
        kube_config_clear(&identity.cluster);
        identity.cluster = without_credential(enroller->options.kubeconfig);
    }
    return identity_store_save(enroller->options.identity, &identity, error);
}

static void conclude_signing(Enroller *enroller) {
    const SigningRequestState *state = signing_request_state(enroller->signing);
    const char *key_pem = enroller->options.identity->stored.key_pem;
    bool issued = state->certificate_pem && pem_key_matches(state->certificate_pem, key_pem);
    enroller->token_was_rejected |= state->reason == REASON_TokenRejected;
    Error error;
    if (state->answered && record_answer(enroller, issued ? state : NULL, &error) < 0) {
        pause_after_failure(enroller, REASON_StateNotWritable, error.message);
    } else if (!issued) {
        pause_after_failure(enroller, state->reason, state->message);
    } else {
        read_identity(enroller);
        AUTO(free) char *expires = timestamp_format(enroller->certificate.not_after);
        log_info("got a certificate for %s, valid until %s", enroller->user, expires);
        enroller->need = NEED_UNDECIDED;
        note(enroller, REASON_NONE, NULL);
        timer_start(&enroller->pause,
                    PATIENCE_AFTER_ISSUE + random_backoff(enroller->attempts, FIRST_PAUSE, LONGEST_PAUSE));
    }
    signing_request_free(TAKE(enroller->signing));
}

static Need find_need(const Enroller *enroller, const EnrollerInput *input) {
    /* No session runs on an expired certificate, so there is nothing more to learn from one. */
    if (enroller->need == NEED_AFTER_EXPIRY)
        return NEED_AFTER_EXPIRY;
    OptionalInt skew = input->connection->clock_skew_seconds;
    return need_decide(&(NeedInput){
        .certificate = enroller_has_certificate(enroller) ? &enroller->certificate : NULL,
        .connected = input->connection->state == CONNECTION_CONNECTED,
        .refusal = input->refusal,
        .server_time = {skew.known, timestamp_now().seconds - skew.value},
        .spread = enroller->spread,
    });
}

static void start_afresh(Enroller *enroller) {
    signing_request_free(TAKE(enroller->signing));
    note(enroller, REASON_NONE, NULL);
    timer_stop(&enroller->pause);
    enroller->attempts = 0;
}

static void change_need(Enroller *enroller, Need need) {
    signing_request_free(TAKE(enroller->signing));
    note(enroller, REASON_NONE, NULL);
    enroller->need = need;
    if (need != NEED_NOTHING)
        return;
    start_afresh(enroller);
    Error error;
    if (record_answer(enroller, NULL, &error) < 0)
        log_warning("%s", error.message);
}

void enroller_update(Enroller *enroller, const EnrollerInput *input) {
    if (enroller->signing) {
        const SigningRequestState *state = signing_request_state(enroller->signing);
        enroller->clock_skew_seconds = signing_request_clock_skew(enroller->signing);
        note(enroller, state->reason, state->message);
        if (state->ended) {
            /* The input is of a session that has not had a new certificate yet. */
            conclude_signing(enroller);
            return;
        }
    }
    if (!streq(enroller->name, input->name)) {
        string_set(&enroller->name, input->name);
        if (enroller->need != NEED_UNDECIDED)
            start_afresh(enroller);
    }
    Need need = find_need(enroller, input);
    if (need != NEED_UNDECIDED && need != enroller->need) {
        change_need(enroller, need);
        if (need == NEED_APPROVAL_AGAIN && input->is_leaving) {
            note(enroller, REASON_NotApproved,
                 "A redirect is pending, so the agent asks here again only in a few minutes.");
            timer_start(&enroller->pause, TIME_TO_LEAVE);
        }
    }

    bool can_ask = asks_with_certificate(enroller) || (enroller->need > NEED_RENEWAL && enroller->has_token);
    if (can_ask && !is_where_it_was_moved_from(enroller) && !enroller->signing && !timer_is_running(&enroller->pause))
        start_signing(enroller);
}

Enroller *enroller_new(sd_event *loop, const EnrollerOptions *options) {
    Enroller *enroller = NEW(Enroller);
    *enroller = (Enroller){
        .loop = loop,
        .options = *options,
        .has_token = holds_enrollment_token(options->kubeconfig),
        .spread = (unsigned)random_below(100),
        .need = NEED_UNDECIDED,
    };
    timer_init(&enroller->pause, loop, options->changed, options->userdata);
    read_identity(enroller);
    return enroller;
}

void enroller_free(Enroller *enroller) {
    if (!enroller)
        return;
    start_afresh(enroller);
    timer_clear(&enroller->pause);
    certificate_clear(&enroller->certificate);
    kube_config_clear(&enroller->credential);
    free(enroller->user);
    free(enroller->name);
    free(enroller);
}

void enroller_retry(Enroller *enroller) {
    record_move(enroller, false);
    enroller->attempts = 0;
    timer_start(&enroller->pause, 0);
}

const char *enroller_user(const Enroller *enroller) {
    return enroller->user;
}

bool enroller_has_certificate(const Enroller *enroller) {
    return enroller->credential.server;
}

const KubeConfig *enroller_credential(const Enroller *enroller) {
    return enroller_has_certificate(enroller) && enroller->need != NEED_AFTER_EXPIRY ? &enroller->credential : NULL;
}

void enroller_describe(const Enroller *enroller, ConnectionStatus *connection, IdentityStatus *identity) {
    static const char *const preambles[] = {
        [NEED_FIRST_CERTIFICATE] = "",
        [NEED_AFTER_EXPIRY] = "The certificate has expired. ",
        [NEED_AFTER_REJECTION] = "This cluster does not accept the certificate. ",
        [NEED_APPROVAL_AGAIN] = "The key has no access: its FerruleHost is gone, or spec.user is not this key's. ",
    };
    identity->user = xstrdup(enroller->user);
    identity->fingerprint = host_user_fingerprint(enroller->user);
    identity->certificate_expires = enroller->certificate.not_after;
    if (enroller->need == NEED_RENEWAL && enroller->message)
        string_take(&identity->warning, xasprintf("The certificate is due for renewal. %s", enroller->message));
    if (enroller->need <= NEED_RENEWAL)
        return;

    if (!connection->clock_skew_seconds.known)
        connection->clock_skew_seconds = enroller->clock_skew_seconds;
    const char *preamble = preambles[enroller->need];
    if (is_where_it_was_moved_from(enroller))
        connection_status_set(connection, CONNECTION_DISCONNECTED, REASON_HostMoved,
                              "The FerruleHost has been moved. Unless a redirect is pending, install the new "
                              "kubeconfig with `ferrulectl enroll`.");
    else if (enroller->has_token || asks_with_certificate(enroller))
        connection_status_set(connection, CONNECTION_ENROLLING, enroller->reason ?: REASON_Connecting, "%s%s", preamble,
                              enroller->message ?: "Asking for a certificate.");
    else
        connection_status_set(connection, CONNECTION_DISCONNECTED, REASON_NoToken,
                              "%sThere is no enrollment token to ask with. Install one with `ferrulectl enroll`.",
                              preamble);
}
