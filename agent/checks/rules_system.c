/* Whether the host has come up, and can be found. */
#include <strings.h>

#include "agent/checks/rules.h"
#include "agent/inventory/value.h"
#include "lib/api/host.h"
#include "lib/base/text.h"

#define NO_ANSWER_REMEDY "Check that D-Bus runs: systemctl status dbus.service"

void check_hostname(const CheckInput *input, Check *check) {
    static const char remedy[] = "Give the host a name of its own: hostnamectl set-hostname NAME";
    const char *hostname = input->inventory->os.hostname ?: "(none)";
    const char *pinned = input->facts->pinned_hostname;
    AUTO(free) char *lower = text_lower(xstrdup(hostname));
    if (host_name_is_default(hostname))
        check_set(check, CHECK_FAIL, remedy, "the host name is still the default, %s", hostname);
    else if (!text_is_dns_subdomain(lower))
        check_set(check, CHECK_FAIL, remedy, "the host name %s cannot be a Node's name", hostname);
    else if (pinned && strcasecmp(pinned, hostname) != 0)
        check_set(check, CHECK_WARN, "Set the earlier name again, or a kubelet may register a second Node.",
                  "the host name has changed from %s to %s", pinned, hostname);
    else
        check_set(check, CHECK_PASS, NULL, "the host name is %s", hostname);
}

static const char *why_no_answer(const Probed *probed) {
    return probed->systemd_failure ?: "systemd has not answered yet";
}

void check_boot(const CheckInput *input, Check *check) {
    const Probed *probed = input->probed;
    if (!probed->has_systemd)
        check_set(check, CHECK_PASS, NULL, "there is no systemd to wait for");
    else if (!probed->system_state)
        check_set(check, CHECK_UNKNOWN, NO_ANSWER_REMEDY, "%s", why_no_answer(probed));
    else if (probed_is_booting(probed) && probed->boot_waits_for_us)
        check_set(check, CHECK_PASS, NULL, "start-up waits for this host to be ready");
    else if (probed_is_booting(probed))
        check_set(check, CHECK_FAIL, "Wait, or see what it waits for: systemctl list-jobs",
                  "start-up has not finished");
    else if (streq(probed->system_state, "stopping"))
        check_set(check, CHECK_FAIL, "Wait for it to start again.", "the host is shutting down");
    else if (streq(probed->system_state, "maintenance"))
        check_set(check, CHECK_FAIL, "Fix the cause, then: systemctl default",
                  "the host is in rescue or emergency mode");
    else
        check_set(check, CHECK_PASS, NULL, "start-up has finished");
}

void check_units(const CheckInput *input, Check *check) {
    const Probed *probed = input->probed;
    const StringList *required = &input->settings->required_units;
    AUTO(string_list_clear) StringList faults = {0};
    FOR_EACH(unit, required) {
        const char *state = string_map_get(&probed->unit_states, *unit) ?: "not known yet";
        if (!word_is_among(state, "active reloading refreshing"))
            string_list_take(&faults,
                             xasprintf("%s is %s", *unit, streq(state, "not-found") ? "not installed" : state));
    }
    AUTO(free) char *listed = check_list_some(faults.count > 0 ? &faults : required, ", ");
    if (required->count == 0)
        check_set(check, CHECK_PASS, NULL, "no unit is required");
    else if (!probed->has_systemd)
        check_set(check, CHECK_UNKNOWN, "Remove checks.requiredUnits from agent.yaml.",
                  "this host does not run systemd");
    else if (probed->unit_states.count == 0)
        check_set(check, CHECK_UNKNOWN, NO_ANSWER_REMEDY, "%s", why_no_answer(probed));
    else if (faults.count > 0)
        check_set(check, CHECK_FAIL, "See why with systemctl status, and start it.", "%s", listed);
    else
        check_set(check, CHECK_PASS, NULL, "active: %s", listed);
}

static bool is_meant_to_be_linked(const Nic *nic, const HostAddressList *addresses) {
    FOR_EACH(address, addresses)
        if (streq(address->interface, nic->name))
            return true;
    return nic->bond;
}

void check_network(const CheckInput *input, Check *check) {
    const HostAddressList *addresses = &input->inventory->addresses;
    AUTO(string_list_clear) StringList unlinked = {0};
    FOR_EACH(nic, &input->inventory->nics)
        if (nic->carrier.known && !nic->carrier.value && is_meant_to_be_linked(nic, addresses))
            string_list_take(&unlinked, nic->bond ? xasprintf("%s (of %s)", nic->name, nic->bond) : xstrdup(nic->name));
    AUTO(free) char *listed = check_list_some(&unlinked, ", ");
    if (addresses->count == 0)
        check_set(check, CHECK_FAIL, "Check the cable, and the host's network configuration: ip address",
                  "the host has no address but link-local ones");
    else if (unlinked.count > 0)
        check_set(check, CHECK_WARN, "Check the cable and the switch port.", "there is no link on %s", listed);
    else
        check_set(check, CHECK_PASS, NULL, "%s is on %s", addresses->items[0].address, addresses->items[0].interface);
}

void check_clock(const CheckInput *input, Check *check) {
    static const char remedy[] = "Run chrony or systemd-timesyncd, with a server that it can reach.";
    int64_t skew = input->facts->clock_skew_seconds.value;
    int64_t limit = input->settings->max_clock_skew_seconds;
    OptionalBool synchronized = input->readings->clock_synchronized;
    if (input->facts->clock_skew_seconds.known && (skew > limit || skew < -limit))
        check_set(check, CHECK_FAIL, "Synchronize this host's clock, or the control plane's if that one is wrong.",
                  "the clock is more than %lld s %s the API server's", (long long)limit,
                  skew > 0 ? "ahead of" : "behind");
    else if (!synchronized.known)
        check_set(check, CHECK_UNKNOWN, "Allow the agent the adjtimex system call.",
                  "the kernel does not say whether the clock is synchronized");
    else if (!synchronized.value)
        check_set(check, CHECK_WARN, remedy, "the clock is not synchronized");
    else
        check_set(check, CHECK_PASS, NULL, "the clock is synchronized");
}
