#include "agent/enrollment/petition.h"

#include "lib/api/csr.h"
#include "lib/base/encoding.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/watch.h"

#define FIRST_PAUSE MILLISECONDS(250)
#define LONGEST_PAUSE_IN_FILING SECONDS(15)
#define LONGEST_PAUSE_IN_POLLING MINUTES(5)

struct Petition {
    PetitionState state;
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

static const char *name_of(const Petition *petition) {
    return json_text_at(petition->csr, "metadata.name");
}

/* Takes `message`. */
static void say(Petition *petition, const char *reason, char *message) {
    string_set(&petition->state.reason, reason);
    string_take(&petition->state.message, message);
    petition->changed(petition->userdata);
}

static void end(Petition *petition, const char *reason, char *message) {
    petition->state.ended = petition->state.answered = true;
    say(petition, reason, message);
}

static void note_vanished(Petition *petition) {
    end(petition, REASON(RequestVanished), xasprintf("The request %s was deleted.", name_of(petition)));
}

static void note_failure(Petition *petition, const KubeReply *reply) {
    petition->state.ended = reply->status / 100 == 4 && reply->status != 410 && reply->status != 429;
    if (reply->status == 401 && petition->may_watch)
        say(petition, REASON(TokenRejected),
            xstrdup("The enrollment token has expired or was deleted. Make another with `ferrulectl token create`, and "
                    "install it with `ferrulectl enroll`."));
    else
        say(petition, reply->status ? REASON(RequestFailed) : REASON(Unreachable), xstrdup(reply->problem));
}

static void take_certificate(Petition *petition, const Csr *csr) {
    AUTO(buffer_clear) Buffer pem = {0};
    if (base64_decode(csr->certificate, &pem, NULL) >= 0)
        petition->state.certificate_pem = buffer_take(&pem);
    const Condition *host = conditions_find(&csr->conditions, CSR_CONDITION_HOST);
    if (host && host_name_is_valid(host->message))
        petition->state.host_name = xstrdup(host->message);
    end(petition, REASON(RequestFailed), xasprintf("The answer to the request %s is not usable.", name_of(petition)));
}

static void read_answer(Petition *petition, const json_t *json) {
    Error error;
    AUTO(csr_clear) Csr csr = {0};
    if (schema_decode(&csr_schema, json, &csr, &error) < 0) {
        end(petition, REASON(RequestFailed), xstrdup(error.message));
        return;
    }
    const Condition *denial = conditions_find(&csr.conditions, CSR_CONDITION_DENIED)
                                  ?: conditions_find(&csr.conditions, CSR_CONDITION_FAILED);
    const Condition *waiting = conditions_find(&csr.conditions, CSR_CONDITION_WAITING);
    if (denial)
        end(petition, REASON(RequestDenied),
            xasprintf("The request was denied (%s). %s", denial->reason ?: "no reason", denial->message ?: ""));
    else if (!text_is_empty(csr.certificate))
        take_certificate(petition, &csr);
    else if (conditions_find(&csr.conditions, CSR_CONDITION_APPROVED))
        say(petition, REASON(AwaitingSigner),
            xstrdup("The key is approved, and the cluster has not signed its certificate yet. If this lasts, the "
                    "cluster may sign no client certificates: give the host a ready-made credential."));
    else if (waiting && waiting->reason && waiting->message)
        say(petition, waiting->reason, xstrdup(waiting->message));
    else
        say(petition, REASON(AwaitingController),
            xasprintf("The request %s is filed, and no controller has looked at it yet. If this lasts, see that "
                      "ferrule-controller runs and serves this namespace.",
                      name_of(petition)));
}

static void on_watch_event(const KubeWatchEvent *event, void *userdata) {
    Petition *petition = userdata;
    if (petition->state.ended)
        return;
    switch (event->type) {
    case KUBE_WATCH_LIST_STARTED:
        petition->listed = false;
        break;
    case KUBE_WATCH_LISTED:
    case KUBE_WATCH_CHANGED:
        petition->listed = true;
        read_answer(petition, event->object);
        break;
    case KUBE_WATCH_LIST_ENDED:
        if (!petition->listed)
            note_vanished(petition);
        break;
    case KUBE_WATCH_DELETED:
        note_vanished(petition);
        break;
    case KUBE_WATCH_FAILED:
        petition->listed = false;
        note_failure(petition, event->failure);
        break;
    case KUBE_WATCH_OPENED:
        /* A watch that resumes repeats nothing, and the failure would stay on show. */
        if (!petition->listed)
            timer_start(&petition->timer, 0);
        break;
    }
}

static void on_polled(const KubeReply *reply, void *userdata) {
    Petition *petition = userdata;
    if (reply->status == 404)
        note_vanished(petition);
    else if (reply->problem)
        note_failure(petition, reply);
    else
        read_answer(petition, reply->body);
    timer_start(&petition->timer, random_backoff(++petition->tries, FIRST_PAUSE, LONGEST_PAUSE_IN_POLLING));
}

static void on_filed(const KubeReply *reply, void *userdata) {
    Petition *petition = userdata;
    petition->filed = !reply->problem || reply->status == 409;
    petition->tries = petition->filed ? 0 : petition->tries + 1;
    if (!petition->filed)
        note_failure(petition, reply);
    timer_start(&petition->timer,
                petition->filed ? 0 : random_backoff(petition->tries, FIRST_PAUSE, LONGEST_PAUSE_IN_FILING));
}

static void advance(void *userdata) {
    Petition *petition = userdata;
    if (petition->state.ended)
        return;
    if (!petition->filed)
        kube_send(petition->client, &(KubeRequest){KUBE_CREATE, &csr_kind, .body = petition->csr}, &petition->call,
                  on_filed, petition);
    else if (!petition->may_watch)
        kube_send(petition->client, &(KubeRequest){KUBE_GET, &csr_kind, .name = name_of(petition)}, &petition->call,
                  on_polled, petition);
    else if (petition->watch)
        kube_watch_restart(petition->watch);
    else
        petition->watch = kube_watch_new(petition->client, &(KubeScope){&csr_kind, .name = name_of(petition)},
                                         on_watch_event, petition);
}

Petition *petition_new(sd_event *loop, const PetitionOptions *options) {
    Petition *petition = NEW(Petition);
    *petition = (Petition){
        .state = {.reason = xstrdup(REASON(Connecting)), .message = xstrdup("Asking for a certificate.")},
        .csr = json_deep_copy(options->csr),
        .may_watch = options->may_watch,
        .changed = options->changed,
        .userdata = options->userdata,
        .client = kube_client_new(loop, options->credential, &options->client),
    };
    timer_init(&petition->timer, loop, advance, petition);
    advance(petition);
    return petition;
}

void petition_free(Petition *petition) {
    if (!petition)
        return;
    kube_watch_free(petition->watch);
    kube_client_free(petition->client);
    timer_clear(&petition->timer);
    json_decref(petition->csr);
    free(petition->state.certificate_pem);
    free(petition->state.host_name);
    free(petition->state.reason);
    free(petition->state.message);
    free(petition);
}

const PetitionState *petition_state(const Petition *petition) {
    return &petition->state;
}

OptionalInt petition_clock_skew(const Petition *petition) {
    return kube_client_stats(petition->client)->clock_skew_seconds;
}
