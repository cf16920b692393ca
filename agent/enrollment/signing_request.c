#include "agent/enrollment/signing_request.h"

#include "lib/api/csr.h"
#include "lib/base/encoding.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/watch.h"

#define FIRST_PAUSE MILLISECONDS(250)
#define LONGEST_PAUSE_IN_FILING SECONDS(15)
#define LONGEST_PAUSE_IN_POLLING MINUTES(5)

struct SigningRequest {
    SigningRequestState state;
    json_t *csr;
    bool may_watch;
    TimerCallback changed;
    void *userdata;

    KubeClient *client;
    KubeCall *call;
    KubeWatch *watch;
    Timer timer;
    unsigned tries;
    bool filed;
    bool listed;
};

static const char *name_of(const SigningRequest *signing) {
    return json_text_at(signing->csr, "metadata.name");
}

/* Takes `message`. */
static void say(SigningRequest *signing, Reason reason, char *message) {
    signing->state.reason = reason;
    string_take(&signing->state.message, message);
    signing->changed(signing->userdata);
}

static void end(SigningRequest *signing, Reason reason, char *message) {
    signing->state.ended = signing->state.answered = true;
    say(signing, reason, message);
}

static void note_vanished(SigningRequest *signing) {
    end(signing, REASON_RequestVanished, xasprintf("The request %s was deleted.", name_of(signing)));
}

static void note_failure(SigningRequest *signing, const KubeReply *reply) {
    signing->state.ended = reply->status / 100 == 4 && reply->status != 410 && reply->status != 429;
    if (reply->status == 401 && signing->may_watch)
        say(signing, REASON_TokenRejected,
            xstrdup("The enrollment token has expired or was deleted. Make another with `ferrulectl token create`, and "
                    "install it with `ferrulectl enroll`."));
    else
        say(signing, reply->status ? REASON_RequestFailed : REASON_Unreachable, xstrdup(reply->problem));
}

static void take_certificate(SigningRequest *signing, const Csr *csr) {
    AUTO(buffer_clear) Buffer pem = {0};
    if (base64_decode(csr->certificate, &pem, NULL) >= 0)
        signing->state.certificate_pem = buffer_take(&pem);
    const Condition *host = conditions_find(&csr->conditions, CSR_CONDITION_HOST);
    if (host && host_name_is_valid(host->message))
        signing->state.host_name = xstrdup(host->message);
    end(signing, REASON_RequestFailed, xasprintf("The answer to the request %s is not usable.", name_of(signing)));
}

static void read_answer(SigningRequest *signing, const json_t *json) {
    Error error;
    AUTO(csr_clear) Csr csr = {0};
    if (schema_decode(&csr_schema, json, &csr, &error) < 0) {
        end(signing, REASON_RequestFailed, xstrdup(error.message));
        return;
    }
    const Condition *denial = conditions_find(&csr.conditions, CSR_CONDITION_DENIED)
                                  ?: conditions_find(&csr.conditions, CSR_CONDITION_FAILED);
    const Condition *waiting = conditions_find(&csr.conditions, CSR_CONDITION_WAITING);
    if (denial)
        end(signing, REASON_RequestDenied,
            xasprintf("The request was denied (%s). %s", denial->reason ?: "no reason", denial->message ?: ""));
    else if (!text_is_empty(csr.certificate))
        take_certificate(signing, &csr);
    else if (conditions_find(&csr.conditions, CSR_CONDITION_APPROVED))
        say(signing, REASON_AwaitingSigner,
            xstrdup("The key is approved, and the cluster has not signed its certificate yet. If this lasts, the "
                    "cluster may sign no client certificates: give the host an existing kubeconfig."));
    else if (waiting && waiting->message)
        say(signing, condition_reason(waiting) ?: REASON_AwaitingController, xstrdup(waiting->message));
    else
        say(signing, REASON_AwaitingController,
            xasprintf("The request %s is filed, and no controller has looked at it yet. If this lasts, see that "
                      "ferrule-controller runs and serves this namespace.",
                      name_of(signing)));
}

static void on_watch_event(const KubeWatchEvent *event, void *userdata) {
    SigningRequest *signing = userdata;
    if (signing->state.ended)
        return;
    switch (event->type) {
    case KUBE_WATCH_LIST_STARTED:
        signing->listed = false;
        break;
    case KUBE_WATCH_LISTED:
    case KUBE_WATCH_CHANGED:
        signing->listed = true;
        read_answer(signing, event->object);
        break;
    case KUBE_WATCH_LIST_ENDED:
        if (!signing->listed)
            note_vanished(signing);
        break;
    case KUBE_WATCH_DELETED:
        note_vanished(signing);
        break;
    case KUBE_WATCH_FAILED:
        signing->listed = false;
        note_failure(signing, event->failure);
        break;
    case KUBE_WATCH_OPENED:
        /* A watch that resumes repeats nothing, and the failure would stay on show. */
        if (!signing->listed)
            timer_start(&signing->timer, 0);
        break;
    }
}

static void on_polled(const KubeReply *reply, void *userdata) {
    SigningRequest *signing = userdata;
    if (reply->status == 404)
        note_vanished(signing);
    else if (reply->problem)
        note_failure(signing, reply);
    else
        read_answer(signing, reply->body);
    timer_start(&signing->timer, random_backoff(++signing->tries, FIRST_PAUSE, LONGEST_PAUSE_IN_POLLING));
}

static void on_filed(const KubeReply *reply, void *userdata) {
    SigningRequest *signing = userdata;
    signing->filed = !reply->problem || reply->status == 409;
    signing->tries = signing->filed ? 0 : signing->tries + 1;
    if (!signing->filed)
        note_failure(signing, reply);
    timer_start(&signing->timer,
                signing->filed ? 0 : random_backoff(signing->tries, FIRST_PAUSE, LONGEST_PAUSE_IN_FILING));
}

static void advance(void *userdata) {
    SigningRequest *signing = userdata;
    if (signing->state.ended)
        return;
    if (!signing->filed)
        kube_send(signing->client, &(KubeRequest){KUBE_CREATE, &csr_kind, .body = signing->csr}, &signing->call,
                  on_filed, signing);
    else if (!signing->may_watch)
        kube_send(signing->client, &(KubeRequest){KUBE_GET, &csr_kind, .name = name_of(signing)}, &signing->call,
                  on_polled, signing);
    else if (signing->watch)
        kube_watch_restart(signing->watch);
    else
        signing->watch =
            kube_watch_new(signing->client, &(KubeScope){&csr_kind, .name = name_of(signing)}, on_watch_event, signing);
}

SigningRequest *signing_request_new(sd_event *loop, const SigningRequestOptions *options) {
    SigningRequest *signing = NEW(SigningRequest);
    *signing = (SigningRequest){
        .state = {.reason = REASON_Connecting, .message = xstrdup("Asking for a certificate.")},
        .csr = json_deep_copy(options->csr),
        .may_watch = options->may_watch,
        .changed = options->changed,
        .userdata = options->userdata,
        .client = kube_client_new(loop, options->credential, &options->client),
    };
    timer_init(&signing->timer, loop, advance, signing);
    advance(signing);
    return signing;
}

void signing_request_free(SigningRequest *signing) {
    if (!signing)
        return;
    kube_watch_free(signing->watch);
    kube_client_free(signing->client);
    timer_clear(&signing->timer);
    json_decref(signing->csr);
    free(signing->state.certificate_pem);
    free(signing->state.host_name);
    free(signing->state.message);
    free(signing);
}

const SigningRequestState *signing_request_state(const SigningRequest *signing) {
    return &signing->state;
}

OptionalInt signing_request_clock_skew(const SigningRequest *signing) {
    return kube_client_stats(signing->client)->clock_skew_seconds;
}
