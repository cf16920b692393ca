#include "controller/enrollment/screen.h"

#include "controller/enrollment/answer.h"
#include "lib/api/core.h"
#include "lib/api/enrollment_token.h"
#include "lib/base/text.h"

#define MAX_REQUESTS_FOR_A_KEY 16

static const struct {
    Reason reason;
    const char *message;
} faults[] = {
    [REQUEST_UNREADABLE] = {REASON_UnreadableRequest, "spec.request must be one PEM certificate request."},
    [REQUEST_BAD_SIGNATURE] = {REASON_BadSignature, "The request is not signed by its own key."},
    [REQUEST_WEAK_KEY] = {REASON_WeakKey, "The key is weaker than RSA with 2048 bits."},
    [REQUEST_WRONG_SUBJECT] = {REASON_WrongSubject,
                               "The subject must be O=" HOST_GROUP ", CN=" HOST_USER_PREFIX "HASH, and nothing else."},
    [REQUEST_WRONG_HASH] = {REASON_WrongKeyHash, "The hash in the common name is not that of the request's key."},
    [REQUEST_HAS_EXTENSIONS] = {REASON_ExtensionsRefused,
                                "The request may have no alternative names, and no other extension or attribute."},
};

static bool is_for_a_client_alone(const StringList *usages) {
    FOR_EACH(usage, usages)
        if (!streq(*usage, "client auth") && !streq(*usage, "digital signature") && !streq(*usage, "key encipherment"))
            return false;
    return string_list_contains(usages, "client auth");
}

static bool screen_token(Plan *plan, const Applicant *applicant, const TokenAccount *account) {
    const Csr *csr = applicant->csr;
    const ObjectMeta *token = applicant->token;
    if (!streq(csr->claim.namespace, account->namespace)) {
        answer_deny(plan, csr, REASON_WrongNamespace, "The token is for the namespace %s, and not for \"%s\".",
                    account->namespace, csr->claim.namespace);
        return false;
    }
    if (!token || !streq(token->uid, csr->requester_uid) || meta_is_deleting(token)) {
        /* A token that was made a moment ago may not be in the cache yet. */
        plan_confirm(plan, &service_account_kind, account->namespace, account->name, token);
        answer_deny(plan, csr, REASON_TokenRevoked, "The enrollment token has been deleted.");
        return false;
    }
    return true;
}

/* A certificate renews itself or, having lost its host, asks a person for it. It cannot bring in other keys. */
static bool screen_renewal(Plan *plan, const Applicant *applicant) {
    const Csr *csr = applicant->csr;
    if (!streq(csr->requester, csr->user))
        answer_deny(plan, csr, REASON_NotOwnKey, "A host may ask for a certificate for its own key only.");
    else if (!applicant->approved_host && (!csr->claim.returning || applicant->has_host))
        answer_deny(plan, csr, REASON_KeyNotApproved, "No host in the namespace \"%s\" has this key as its spec.user.",
                    csr->claim.namespace);
    else if (!applicant->approved_host && applicant->requests_for_key > MAX_REQUESTS_FOR_A_KEY)
        answer_deny(plan, csr, REASON_TooManyRequests, "%d requests for this key are waiting already.",
                    MAX_REQUESTS_FOR_A_KEY);
    else
        return true;
    return false;
}

bool screen_applicant(Plan *plan, const Applicant *applicant) {
    const Csr *csr = applicant->csr;
    if (csr->fault != REQUEST_SOUND) {
        answer_deny(plan, csr, faults[csr->fault].reason, "%s", faults[csr->fault].message);
        return false;
    }
    if (!is_for_a_client_alone(&csr->usages)) {
        answer_deny(plan, csr, REASON_WrongUsage, "The certificate may be for client authentication only.");
        return false;
    }
    AUTO(token_account_clear) TokenAccount account = {0};
    return token_account_from_user(csr->requester, &account) ? screen_token(plan, applicant, &account)
                                                             : screen_renewal(plan, applicant);
}
