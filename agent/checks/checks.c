#include "agent/checks/checks.h"

#include "agent/checks/rules.h"
#include "agent/hooks/findings.h"
#include "lib/base/text.h"

static void check_inspection(const CheckInput *input, Check *check) {
    const Sight *sight = &input->sight;
    CheckResult result = sight->serious ? CHECK_FAIL : CHECK_UNKNOWN;
    if (sight->overdue)
        check_set(check, result, "Look for a dying device or a dead mount in the kernel's log (journalctl -k).",
                  "%s hangs", sight->overdue);
    else if (sight->failure)
        check_set(check, result, "See the limits of ferrule-agent.service, and fs.file-max.", "%s", sight->failure);
    else if (sight->serious)
        check_set(check, result, NULL, "the agent is looking at the host again");
    else
        check_set(check, CHECK_PASS, NULL, "the agent can read the host");
}

static const struct {
    const char *name;
    void (*evaluate)(const CheckInput *input, Check *check);
    bool hardware;
} rules[] = {
    {"inspection", check_inspection},
    {CHECK_NAME_SETTINGS, check_settings},
    {"hostname", check_hostname},
    {"boot", check_boot},
    {"units", check_units},
    {"network", check_network},
    {"clock", check_clock},
    {"cpu", check_cpu},
    {"memory", check_memory},
    {"disk-space", check_disk_space},
    {"state-folder", check_state_folder},
    {"swap", check_swap},
    {"cgroups", check_cgroups},
    {"kernel", check_kernel},
    {"runtime", check_runtime},
    {"leftovers", check_leftovers},
    {"memory-errors", check_memory_errors, .hardware = true},
    /* Not a hardware fault: raising a minimum would otherwise have a whole fleet's Machines replaced. */
    {"firmware", check_firmware},
    {"hardware-drift", check_hardware_drift, .hardware = true},
};

bool check_is_built_in(const char *name) {
    FOR_EACH_IN_ARRAY(rule, rules)
        if (streq(rule->name, name))
            return true;
    return false;
}

static int gravity(const Check *check) {
    static const int of_result[] = {[CHECK_PASS] = 0, [CHECK_UNKNOWN] = 1, [CHECK_WARN] = 2, [CHECK_FAIL] = 3};
    return of_result[check->result];
}

/* The check that a new one would displace: its namesake, or, in a full list, the hooks' least grave. */
static Check *find_rival(CheckList *checks, const Check *check) {
    Check *mildest = NULL;
    FOR_EACH(other, checks) {
        if (streq(other->name, check->name))
            return other;
        if (checks->count == MAX_CHECKS && !check_is_built_in(other->name) &&
            (!mildest || gravity(other) < gravity(mildest)))
            mildest = other;
    }
    return mildest;
}

/* Takes what `check` owns, if it keeps it. */
static void add(const CheckInput *input, Check *check, CheckList *checks) {
    const char *severity = string_map_get(&input->settings->severity, check->name);
    if (streq(severity, "Off"))
        return;
    if (severity && (check->result == CHECK_WARN || check->result == CHECK_FAIL))
        check->result = streq(severity, "Fail") ? CHECK_FAIL : CHECK_WARN;
    check->ignored = string_list_contains(&input->facts->ignore_checks, check->name);

    Check *rival = find_rival(checks, check);
    if (rival && gravity(rival) >= gravity(check))
        return;
    Check *place = rival ?: LIST_APPEND(checks);
    check_clear(place);
    *place = TAKE(*check);
}

CheckList checks_evaluate(const CheckInput *input) {
    CheckList checks = {0};
    FOR_EACH_IN_ARRAY(rule, rules) {
        AUTO(check_clear) Check check = {xstrdup(rule->name), .hardware = rule->hardware};
        const Sight *sight = &input->sight;
        bool needs_sight = rule->evaluate != check_inspection;
        if (!needs_sight || !sight->never_looked)
            rule->evaluate(input, &check);
        /* A fault that was seen stands, but what could not be read again is not called sound. */
        if (needs_sight && (sight->never_looked || (sight->failure && rule->hardware && check.result == CHECK_PASS)))
            check_set(&check, CHECK_UNKNOWN, "See the check inspection.", "the host could not be read");
        add(input, &check, &checks);
    }
    FOR_EACH(hook, input->hooks) {
        FOR_EACH(found, &hook->findings.checks) {
            AUTO(check_clear) Check check = {0};
            schema_copy(&check_schema, found, &check);
            if (!check.name || check_is_built_in(check.name))
                string_take(&check.name, xasprintf("hook-%s", found->name ?: "unnamed"));
            add(input, &check, &checks);
        }
    }
    return checks;
}

bool checks_allow_ready(const CheckList *checks) {
    FOR_EACH(check, checks)
        if (check->result == CHECK_FAIL && !check->ignored)
            return false;
    return true;
}
