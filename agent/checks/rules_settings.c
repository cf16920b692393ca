/* Settings that are valid, and surely not what was meant. */
#include "agent/checks/rules.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

/* A fleet's settings may name these on hosts that lack the hooks' tools. */
#define SHIPPED_HOOKS_CHECKS "fans firmware-updates nvme-health power-supplies smart-health"

static bool hook_has_check(const HookReportList *hooks, const char *name) {
    FOR_EACH(hook, hooks)
        FOR_EACH(check, &hook->findings.checks)
            if (streq(check->name, name))
                return true;
    return false;
}

static void doubt_name(const CheckInput *input, const char *place, const char *name, StringList *doubts) {
    if (!check_is_built_in(name) && !word_is_among(name, SHIPPED_HOOKS_CHECKS) && !text_after_prefix(name, "hook-") &&
        !hook_has_check(input->hooks, name))
        string_list_take(doubts, xasprintf("%s names \"%s\", which is not a check of this host", place, name));
}

void check_settings(const CheckInput *input, Check *check) {
    AUTO(string_list_clear) StringList doubts = check_settings_doubt_sizes(input->settings);
    FOR_EACH(name, &input->facts->ignore_checks)
        doubt_name(input, "spec.ignoreChecks", *name, &doubts);
    FOR_EACH(severity, &input->settings->severity)
        doubt_name(input, "checks.severity", severity->key, &doubts);
    AUTO(free) char *text = check_list_some(&doubts, "; ");
    if (doubts.count > 0)
        check_set(check, CHECK_WARN, "Correct it. `ferrulectl check` lists the checks' names.", "%s", text);
    else
        check_set(check, CHECK_PASS, NULL, "every setting has an effect");
}
