/* Whether the parts are all there, sound, and up to date. */
#include <ctype.h>
#include <fnmatch.h>

#include "agent/checks/rules.h"
#include "lib/base/text.h"

#define DIGITS "0123456789"
#define BIOS "BIOS"

void check_memory_errors(const CheckInput *input, Check *check) {
    static const char remedy[] = "Find the module in the kernel's log (journalctl -k -g EDAC), and replace it.";
    const MemoryErrors *errors = &input->inventory->memory.errors;
    long long limit = input->settings->max_correctable_errors;
    if (errors->uncorrectable.value > 0)
        check_set(check, CHECK_FAIL, remedy, "memory has had uncorrectable errors since boot");
    else if (errors->correctable.value > limit)
        check_set(check, CHECK_WARN, remedy, "memory has had more than %lld correctable errors since boot", limit);
    else if (errors->uncorrectable.known)
        check_set(check, CHECK_PASS, NULL, "memory has had no uncorrectable errors since boot");
    else
        check_set(check, CHECK_PASS, NULL, "this host has no EDAC driver to count errors");
}

static const char *skip_to_significant(const char *text) {
    while (*text && !isalnum((unsigned char)*text))
        text++;
    return text + strspn(text, "0");
}

/* Not strverscmp(), to which 1.010 is a fraction, below 1.9. */
int version_compare(const char *a, const char *b) {
    a += tolower((unsigned char)a[0]) == 'v' && isdigit((unsigned char)a[1]);
    b += tolower((unsigned char)b[0]) == 'v' && isdigit((unsigned char)b[1]);
    while (*a || *b) {
        a = skip_to_significant(a);
        b = skip_to_significant(b);
        size_t a_digits = strspn(a, DIGITS), b_digits = strspn(b, DIGITS);
        if (a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        int order = strncmp(a, b, a_digits);
        for (a += a_digits, b += b_digits; order == 0 && (isalpha((unsigned char)*a) || isalpha((unsigned char)*b));
             a++, b++)
            order = (isalpha((unsigned char)*a) ? tolower((unsigned char)*a) : 0) -
                    (isalpha((unsigned char)*b) ? tolower((unsigned char)*b) : 0);
        if (order != 0)
            return order;
    }
    return 0;
}

/* Whether the rule is about this component. */
static bool judge_version(const FirmwareRule *rule, const char *name, const char *version, StringList *old) {
    if (!version || fnmatch(rule->component ?: BIOS, name, FNM_CASEFOLD) != 0)
        return false;
    AUTO(free) char *fault = xasprintf("%s is at %s, below %s", name, version, rule->min_version);
    if (version_compare(version, rule->min_version) < 0 && !string_list_contains(old, fault))
        string_list_take(old, TAKE(fault));
    return true;
}

static bool judge_rule(const FirmwareRule *rule, const Inventory *inventory, StringList *old) {
    bool found = judge_version(rule, BIOS, inventory->firmware.version, old);
    found |= judge_version(rule, "BMC", inventory->bmc.firmware, old);
    FOR_EACH(component, &inventory->firmware.components)
        found |= judge_version(rule, component->name ?: "", component->version, old);
    FOR_EACH(disk, &inventory->disks)
        found |= judge_version(rule, disk->model ?: "", disk->firmware, old);
    return found;
}

void check_firmware(const CheckInput *input, Check *check) {
    AUTO(string_list_clear) StringList old = {0};
    AUTO(string_list_clear) StringList unknown = {0};
    bool any_rule = false;
    FOR_EACH(rule, &input->settings->firmware) {
        if (fnmatch(rule->product ?: "*", input->inventory->system.product ?: "", FNM_CASEFOLD) != 0)
            continue;
        any_rule = true;
        if (!judge_rule(rule, input->inventory, &old))
            string_list_add(&unknown, rule->component ?: BIOS);
    }
    AUTO(free) char *listed = check_list_some(old.count > 0 ? &old : &unknown, "; ");
    if (old.count > 0)
        check_set(check, CHECK_FAIL, "Update the firmware, or change checks.firmware.", "%s", listed);
    else if (unknown.count > 0)
        check_set(check, CHECK_UNKNOWN, "Compare the rule with the names that ferrulectl inspect shows.",
                  "no version is known for %s", listed);
    else
        check_set(check, CHECK_PASS, NULL,
                  any_rule ? "firmware meets the minimum versions" : "no minimum is set for this model");
}

void check_hardware_drift(const CheckInput *input, Check *check) {
    const Drift *drift = input->drift;
    AUTO(free) char *remedy =
        xasprintf("If the hardware is as it should be, run: ferrulectl accept %s", input->facts->name ?: "--local");
    if (!drift) {
        check_set(check, CHECK_UNKNOWN, remedy, "%s", input->baseline_note);
        return;
    }
    AUTO(string_list_clear) StringList changes = {0};
    FOR_EACH(part, &drift->missing)
        string_list_take(&changes, xasprintf("%s is missing", *part));
    FOR_EACH(part, &drift->missing_spares)
        string_list_take(&changes, xasprintf("%s which was blank and unused, is missing", *part));
    FOR_EACH(part, &drift->added)
        string_list_take(&changes, xasprintf("%s is new", *part));
    AUTO(free) char *listed = check_list_some(&changes, "; ");
    if (changes.count == 0)
        check_set(check, CHECK_PASS, NULL, "the hardware matches its baseline");
    else if (drift->missing.count > 0 && input->awaiting_devices)
        check_set(check, CHECK_UNKNOWN, "Wait for start-up to finish.", "devices may still be appearing: %s", listed);
    else
        check_set(check, drift->missing.count > 0 ? CHECK_FAIL : CHECK_WARN, remedy, "%s", listed);
}
