#include "controller/enrollment/answer.h"

#include "lib/base/text.h"

#define MAX_MESSAGE_BYTES 2048

static json_t *condition(const char *type, Reason reason, const char *message) {
    return json_pack("{s:s, s:s, s:s, s:s}", "type", type, "status", "True", "reason", reason_name(reason), "message",
                     message);
}

/* On condition of the version, so that what is approved is what was examined. */
static void set_conditions(Plan *plan, const Csr *csr, json_t *conditions) {
    json_t *patch = json_pack("{s:{s:o}}", "status", "conditions", conditions);
    plan_patch(plan, &csr_kind, &csr->meta, patch)->subresource = "approval";
}

PRINTF(1, 0) static char *format_message(const char *format, va_list arguments) {
    AUTO(free) char *message = xvasprintf(format, arguments);
    return text_clean_line(message, MAX_MESSAGE_BYTES);
}

void answer_approve(Plan *plan, const Csr *csr, const Host *host) {
    AUTO(free) char *message = xasprintf("The key is the spec.user of %s/%s.", host->meta.namespace, host->meta.name);
    set_conditions(plan, csr,
                   json_pack("[o, o]", condition(CSR_CONDITION_APPROVED, REASON_KeyApproved, message),
                             condition(CSR_CONDITION_HOST, REASON_KeyApproved, host->meta.name)));
}

void answer_deny(Plan *plan, const Csr *csr, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = format_message(format, arguments);
    va_end(arguments);
    set_conditions(plan, csr, json_pack("[o]", condition(CSR_CONDITION_DENIED, reason, message)));
}

void answer_wait(Plan *plan, const Csr *csr, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = format_message(format, arguments);
    va_end(arguments);
    const Condition *said = conditions_find(&csr->conditions, CSR_CONDITION_WAITING);
    if (condition_reason(said) != reason || !streq(said->message, message))
        set_conditions(plan, csr, json_pack("[o]", condition(CSR_CONDITION_WAITING, reason, message)));
}
