#include "agent/profiles/round.h"

#include "agent/profiles/validate.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

struct Round {
    RoundInput input;
    RoundResult result;
    size_t position;
    Timer step;
    KubeCall *call;
    RoundDone done;
    void *userdata;
};

const ProfileResult *profile_problems_find(const ProfileResultList *problems, const char *name) {
    FOR_EACH(problem, problems)
        if (streq(problem->name, name))
            return problem;
    return NULL;
}

void profile_problems_add(ProfileResultList *problems, const char *name, const char *refused_version,
                          const char *message) {
    *LIST_APPEND(problems) = (ProfileResult){
        .name = xstrdup(name),
        .refused_version = xstrdup(refused_version),
        .message = text_clean_line(message, PROFILE_MAX_MESSAGE_BYTES),
    };
}

static void keep_last_good(Round *round, const ProfileOrder *order) {
    const StoredProfile *stored = profile_store_find(round->input.store, order->name);
    if (stored)
        schema_copy(&stored_profile_schema, stored, LIST_APPEND(&round->result.store.profiles));
}

/* -ENOEXEC if this version will never do; any other failure may pass. */
static int take_profile(Round *round, const ProfileOrder *order, const KubeReply *reply, Error *error) {
    if (reply->status == 403)
        return error_set(error, EACCES, "the controller has not yet let this host read it");
    if (reply->problem)
        return error_set(error, EIO, "cannot read it: %s", reply->problem);
    AUTO(profile_clear) Profile profile = {0};
    if (schema_decode(&profile_schema, reply->body, &profile, error) < 0)
        return -ENOEXEC;
    /* A later version may not be for this host at all. */
    if (!streq(profile_version(&profile.content).text, order->version))
        return error_set(error, EAGAIN, "it is no longer as ordered; if that lasts, the agent is too old for it");
    if (profile_validate(&profile.content, round->input.provisioning, error) < 0)
        return -ENOEXEC;
    StoredProfile stored = {0};
    int r = stored_profile_make(round->input.state_dir, order->name, &profile.content, &stored, error);
    if (r >= 0)
        *LIST_APPEND(&round->result.store.profiles) = stored;
    return r;
}

static void on_reply(const KubeReply *reply, void *userdata) {
    Round *round = userdata;
    const ProfileOrder *order = &round->input.orders->items[round->position++];
    Error error;
    int r = take_profile(round, order, reply, &error);
    if (r == -ENOEXEC)
        log_warning("refused the profile %s: %s", order->name, error.message);
    if (r < 0) {
        keep_last_good(round, order);
        profile_problems_add(&round->result.problems, order->name, r == -ENOEXEC ? order->version : NULL,
                             error.message);
    }
    timer_start(&round->step, 0);
}

static void on_step(void *userdata) {
    Round *round = userdata;
    const RoundInput *input = &round->input;
    for (; round->position < input->orders->count; round->position++) {
        const ProfileOrder *order = &input->orders->items[round->position];
        const StoredProfile *stored = profile_store_find(input->store, order->name);
        const ProfileResult *problem = profile_problems_find(input->problems, order->name);
        if (problem && streq(problem->refused_version, order->version)) {
            profile_problems_add(&round->result.problems, order->name, order->version, problem->message);
        } else if (!stored || !streq(stored->version, order->version) ||
                   !stored_profile_has_its_scripts(input->state_dir, stored)) {
            kube_send(input->client, &(KubeRequest){KUBE_GET, &profile_kind, input->namespace, order->name},
                      &round->call, on_reply, round);
            return;
        }
        keep_last_good(round, order);
    }
    round->done(&round->result, round->userdata);
}

Round *round_start(const RoundInput *input, RoundDone done, void *userdata) {
    Round *round = NEW(Round);
    *round = (Round){.input = *input, .done = done, .userdata = userdata};
    timer_init(&round->step, kube_client_loop(input->client), on_step, round);
    timer_start(&round->step, 0);
    return round;
}

void round_free(Round *round) {
    if (!round)
        return;
    kube_cancel(&round->call);
    timer_clear(&round->step);
    profile_store_clear(&round->result.store);
    schema_clear_list(&profile_result_schema, &round->result.problems);
    free(round);
}
