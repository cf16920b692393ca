#include "controller/enrollment/decide.h"

#include <strings.h>

#include "controller/enrollment/answer.h"
#include "controller/enrollment/screen.h"
#include "lib/api/enrollment_token.h"
#include "lib/base/text.h"

#define MAX_REQUESTS_FOR_A_NAME 8
#define DUPLICATE_SHOWN_SECONDS (15 * 60) /* its agent asks at least every ten minutes */

/* Sound requests for keys that nobody has approved. Oldest first. */
typedef LIST_OF(const Applicant *) Candidates;

static bool is_ours(const EnrollmentView *view, const StringMap *labels) {
    return !view->watch_filter || streq(string_map_get(labels, LABEL_WATCH_FILTER), view->watch_filter);
}

static json_t *expectation_met_patch(const char *user) {
    json_t *patch = json_object();
    kube_object_set_annotation(patch, ANNOTATION_EXPECTATION_MET, user);
    return patch;
}

static void approve(Plan *plan, const Applicant *applicant) {
    const Host *host = applicant->approved_host;
    if (host->spec.expect && !meta_annotation(&host->meta, ANNOTATION_EXPECTATION_MET))
        plan_patch(plan, &host_kind, &host->meta, expectation_met_patch(host->spec.user));
    answer_approve(plan, applicant->csr, host);
    plan_event(plan, &host_kind, &host->meta, EVENT_NORMAL, REASON_KeyApproved, "A certificate is issued to %s.",
               host->spec.user);
}

static void meet_expectation(Plan *plan, const Applicant *applicant) {
    json_t *patch = expectation_met_patch(applicant->csr->user);
    json_put_at(patch, "spec.user", json_string(applicant->csr->user));
    plan_patch(plan, &host_kind, &applicant->expecting_host->meta, patch);
}

static bool screen_name(Plan *plan, const EnrollmentView *view, const Csr *csr) {
    const char *name = csr->claim.name;
    if (!view->host && host_name_is_default(name))
        answer_deny(plan, csr, REASON_InvalidName,
                    "\"%s\" is a default host name. Set a unique one: hostnamectl set-hostname NAME", name);
    else if (!host_name_is_valid(name))
        answer_deny(plan, csr, REASON_InvalidName,
                    "\"%s\" is not " HOST_NAME_RULE ". Change the host name, or set `name` in agent.yaml.", name);
    else
        return true;
    return false;
}

static bool is_without_token(const Csr *csr) {
    return streq(csr->requester, csr->user);
}

/* Made for that key by a token, and since then neither approved nor edited. */
static bool is_there_only_for(const Host *host, const Csr *csr) {
    return host->meta.generation == 1 && !host->spec.user && meta_label(&host->meta, LABEL_TOKEN) &&
           (!host->enrollment || streq(host->enrollment->user, csr->user));
}

/* The withdrawal is answered last, so that it is taken up again if a step fails. */
static void withdraw(Plan *plan, const EnrollmentView *view, const Csr *withdrawal) {
    bool is_alone = true;
    plan_clear(plan); /* what was decided for the requests that it takes back */
    FOR_EACH(applicant, &view->applicants) {
        const Csr *csr = applicant->csr;
        is_alone &= streq(csr->user, withdrawal->user);
        if (csr != withdrawal && streq(csr->user, withdrawal->user) && streq(csr->requester, withdrawal->requester) &&
            csr->meta.created.seconds <= withdrawal->meta.created.seconds)
            answer_deny(plan, csr, REASON_Withdrawn, "The host has enrolled elsewhere.");
    }
    if (view->host && is_alone && is_there_only_for(view->host, withdrawal))
        json_put_at(plan_delete(plan, &host_kind, &view->host->meta)->body, "preconditions.resourceVersion",
                    json_string(view->host->meta.resource_version));
    answer_deny(plan, withdrawal, REASON_Withdrawn, "The host has enrolled elsewhere.");
}

/* Answers the requests that need no person. False if a host's spec is about to change, so that the rest must wait. */
static bool sort_applicants(Plan *plan, const EnrollmentView *view, Candidates *candidates, Candidates *returning) {
    FOR_EACH(applicant, &view->applicants) {
        plan_begin_part(plan);
        const Host *host = applicant->approved_host ?: applicant->expecting_host ?: view->host;
        if ((host && !is_ours(view, &host->meta.labels)) || !screen_applicant(plan, applicant))
            continue;
        if (applicant->csr->claim.withdrawing) {
            withdraw(plan, view, applicant->csr);
            return false;
        }
        if (applicant->approved_host) {
            approve(plan, applicant);
        } else if (applicant->expecting_host) {
            meet_expectation(plan, applicant);
            return false;
        } else if (is_without_token(applicant->csr)) {
            *LIST_APPEND(returning) = applicant;
        } else if (screen_name(plan, view, applicant->csr)) {
            *LIST_APPEND(candidates) = applicant;
        }
    }
    return true;
}

static bool create_host(Plan *plan, const EnrollmentView *view, const Applicant *applicant) {
    const Csr *csr = applicant->csr;
    const ObjectMeta *token = applicant->token;
    plan_begin_part(plan);
    Error error;
    AUTO(string_map_clear) StringMap labels = {0};
    if (token_parse_labels(meta_annotation(token, ANNOTATION_HOST_LABELS), &labels, &error) < 0) {
        answer_deny(plan, csr, REASON_InvalidToken, "The annotation " ANNOTATION_HOST_LABELS " of %s: %s.", token->name,
                    error.message);
        return false;
    }
    if (!is_ours(view, &labels))
        return false;
    /* It has waited at a FerruleHost, which someone has deleted. A host that is still there asks again. */
    Reason waits_for = condition_reason(conditions_find(&csr->conditions, CSR_CONDITION_WAITING));
    if (waits_for && waits_for != REASON_HostNotCreated) {
        plan_confirm(plan, &host_kind, csr->claim.namespace, csr->claim.name, NULL);
        answer_deny(plan, csr, REASON_Withdrawn, "The FerruleHost %s has been deleted.", csr->claim.name);
        return false;
    }
    if (view->pending_hosts >= view->max_pending_hosts) {
        answer_deny(plan, csr, REASON_TooManyPendingHosts,
                    "The namespace %s has reached its limit of %zu pending hosts. Approve or delete some.",
                    csr->claim.namespace, view->max_pending_hosts);
        return false;
    }

    json_t *host = kube_object_new(&host_kind, csr->claim.namespace, csr->claim.name);
    AUTO(free) char *token_name = kube_label_value(token->name + strlen(TOKEN_ACCOUNT_PREFIX));
    string_map_set(&labels, LABEL_TOKEN, token_name ?: "");
    FOR_EACH(label, &labels)
        kube_object_set_label(host, label->key, label->value);
    if (token_approves_by_itself(token) && !csr->claim.returning)
        json_object_set_new(host, "spec", json_pack("{s:s, s:b}", "user", csr->user, "maintenance", true));

    const PlanFailure *failure =
        plan_failures_find(view->pass->failures, &host_kind, csr->claim.namespace, csr->claim.name);
    if (failure && failure->status != 409)
        answer_wait(plan, csr, REASON_HostNotCreated, "The FerruleHost cannot be created: %s", failure->problem);
    plan_begin_part(plan);
    plan_create(plan, &host_kind, host);
    return true;
}

/* Without evidence, it may be the same server with a new image. */
static bool is_other_server(const HostClaim *claim, const HostClaim *holder) {
    if (claim->serial && holder->serial)
        return strcasecmp(claim->serial, holder->serial) != 0;
    FOR_EACH(mac, &claim->macs)
        if (string_list_contains(&holder->macs, *mac))
            return false;
    return claim->macs.count > 0 && holder->macs.count > 0;
}

/* The key that is on show stays there, so that what a person has compared is what `approve` takes. */
static const Csr *first_in_line(const Host *host, const Candidates *candidates) {
    FOR_EACH(candidate, candidates)
        if (host->enrollment && streq((*candidate)->csr->user, host->enrollment->user))
            return (*candidate)->csr;
    return candidates->count > 0 ? candidates->items[0]->csr : NULL;
}

/* The server that the name belongs to: the one that reports, else the one that asked first. */
static HostClaim describe_holder(const EnrollmentView *view, const Csr *first) {
    HostClaim holder = {0};
    if (view->host->spec.user && view->report) {
        holder.serial = xstrdup(view->report->inventory.serial);
        FOR_EACH(nic, &view->report->inventory.nics)
            if (nic->mac)
                string_list_add(&holder.macs, nic->mac);
    } else if (first) {
        schema_copy(&host_claim_schema, &first->claim, &holder);
    }
    return holder;
}

/* Nothing else writes these fields, so the write needs no version, and cannot lose a race with the host's status. */
static void show_in_status(Plan *plan, const Host *host, const char *field, const Schema *schema, const void *shown,
                           const void *wanted) {
    json_auto_t *from = shown ? schema_encode(schema, shown) : json_object();
    json_auto_t *to = wanted ? schema_encode(schema, wanted) : json_object();
    json_auto_t *difference = json_merge_patch_between(from, to);
    if (!difference)
        return;
    json_t *patch = json_pack("{s:{s:O?}}", "status", field, wanted ? difference : NULL);
    plan_write(plan, KUBE_MERGE_PATCH, &host_kind, host->meta.namespace, host->meta.name, patch)->subresource =
        "status";
}

static void show_duplicate(Plan *plan, const EnrollmentView *view, const Csr *denied) {
    const HostDuplicate *shown = view->host->duplicate;
    int64_t left = shown ? shown->last_denied.seconds + DUPLICATE_SHOWN_SECONDS - view->pass->now.seconds : 0;
    plan_begin_part(plan);
    if (denied)
        show_in_status(plan, view->host, "duplicate", &host_duplicate_schema, shown,
                       &(HostDuplicate){denied->user, denied->claim.product, denied->claim.serial, view->pass->now});
    else if (left <= 0 || view->duplicate_has_other_name)
        show_in_status(plan, view->host, "duplicate", &host_duplicate_schema, shown, NULL);
    else
        plan_again_after(plan, SECONDS(left));
}

static void deny_other_servers(Plan *plan, const EnrollmentView *view, Candidates *candidates) {
    const ObjectMeta *host = &view->host->meta;
    const Csr *denied = NULL;
    const Csr *first = first_in_line(view->host, candidates);
    AUTO(host_claim_clear) HostClaim holder = describe_holder(view, first);
    size_t kept = 0;
    FOR_EACH(candidate, candidates) {
        const Csr *csr = (*candidate)->csr;
        plan_begin_part(plan);
        if (is_other_server(&csr->claim, &holder)) {
            answer_deny(plan, csr, REASON_NameTaken,
                        "The name %s belongs to another server. Give this host another name; or, if it takes that "
                        "server's place, delete the FerruleHost or clear its spec.user.",
                        host->name);
            plan_event(plan, &host_kind, host, EVENT_WARNING, REASON_NameTaken,
                       "Another server, with the serial number %s, asked for this name and was denied.",
                       csr->claim.serial ?: "unknown");
            denied = csr;
        } else if (kept >= MAX_REQUESTS_FOR_A_NAME && csr != first) {
            answer_deny(plan, csr, REASON_NameTaken, "%d requests for the name %s are waiting already.",
                        MAX_REQUESTS_FOR_A_NAME, host->name);
        } else {
            candidates->items[kept++] = *candidate;
        }
    }
    candidates->count = kept;
    show_duplicate(plan, view, denied);
}

static void show_waiting_key(Plan *plan, const Host *host, const Csr *csr) {
    AUTO(free) char *fingerprint = csr ? host_user_fingerprint(csr->user) : NULL;
    const HostClaim *claim = csr ? &csr->claim : &(HostClaim){0};
    const HostEnrollment wanted = {
        csr ? csr->user : NULL,       fingerprint, claim->vendor, claim->product, claim->serial, claim->macs,
        csr && is_without_token(csr),
    };
    show_in_status(plan, host, "enrollment", &host_enrollment_schema, host->enrollment, csr ? &wanted : NULL);
}

static void explain_wait(Plan *plan, const Host *host, const Csr *csr, const Csr *first) {
    const char *namespace = host->meta.namespace, *name = host->meta.name;
    bool is_unexpected = host->spec.expect && !meta_annotation(&host->meta, ANNOTATION_EXPECTATION_MET);
    if (!streq(csr->user, first->user))
        answer_wait(plan, csr, REASON_AnotherKeyFirst,
                    "Another key asked for the name %s first. If that was an earlier image of this host, run: kubectl "
                    "certificate deny %s",
                    name, first->meta.name);
    else if (host->spec.user)
        answer_wait(
            plan, csr, REASON_AwaitingReplacement,
            "Another key is approved for the name %s. If this host was reimaged, run: ferrulectl approve --replace "
            "-n %s %s",
            name, namespace, name);
    else
        answer_wait(plan, csr, REASON_AwaitingApproval, "%sWaiting for: ferrulectl approve -n %s %s",
                    is_unexpected ? "The hardware is not what spec.expect describes. " : "", namespace, name);
}

/* Any key that ever had a certificate can ask this way. So it makes no host, comes after every key with a token, and
 * gets one answer whether the host exists or not. */
static void explain_return(Plan *plan, const Csr *csr) {
    plan_begin_part(plan);
    answer_wait(plan, csr, REASON_AwaitingApproval,
                "Waiting for the FerruleHost %s to exist without a spec.user, and for: ferrulectl approve -n %s %s",
                csr->claim.name, csr->claim.namespace, csr->claim.name);
}

static void line_up(Plan *plan, const EnrollmentView *view, Candidates *candidates, const Candidates *returning) {
    deny_other_servers(plan, view, candidates);
    const Csr *first =
        first_in_line(view->host, candidates->count > 0 || view->host->spec.user ? candidates : returning);
    const PlanPart shown = plan_begin_part(plan);
    show_waiting_key(plan, view->host, first);
    FOR_EACH(candidate, candidates) {
        plan_begin_part(plan);
        plan_needs(plan, shown); /* `ferrulectl approve`, which it advises, takes the key on show */
        explain_wait(plan, view->host, (*candidate)->csr, first);
    }
}

bool enrollment_decide(Plan *plan, const EnrollmentView *view) {
    Candidates candidates = {0}, returning = {0};
    bool settled = sort_applicants(plan, view, &candidates, &returning), creates = false;
    if (settled && view->host && is_ours(view, &view->host->meta.labels))
        line_up(plan, view, &candidates, &returning);
    for (size_t i = 0; settled && !view->host && !creates && i < candidates.count; i++)
        creates = create_host(plan, view, candidates.items[i]);
    FOR_EACH(applicant, &returning)
        explain_return(plan, (*applicant)->csr);
    free(candidates.items);
    free(returning.items);
    return creates;
}
