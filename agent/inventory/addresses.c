#include <net/if.h>

#include "agent/inventory/interface.h"
#include "agent/inventory/netlink.h"
#include "agent/inventory/parts.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

/* kube-vip and its like add a virtual IP with the longest prefix, and keepalived as a subnet's second address. A host's
 * own address has the longest prefix where it is routed to the host, and from DHCP, which gives it a lifetime. */
static bool is_the_hosts_own(const KernelAddress *address, const KernelAddress *default_source, bool is_included) {
    /* For IPv6 the first flag means a temporary address. */
    if (address->flags & (IFA_F_SECONDARY | IFA_F_TENTATIVE | IFA_F_DADFAILED | IFA_F_DEPRECATED) ||
        text_after_prefix(address->text, "169.254."))
        return false;
    return is_included || streq(address->text, default_source->text) || !(address->flags & IFA_F_PERMANENT) ||
           address->prefix_length < (address->family == AF_INET ? 32 : 128);
}

static bool is_listed(const HostAddressList *addresses, const char *interface, const char *text) {
    FOR_EACH(listed, addresses)
        if (streq(listed->address, text) && streq(listed->interface, interface))
            return true;
    return false;
}

static void add_if_wanted(const KernelAddress *address, const KernelAddress *source, bool leads_out,
                          const InventorySettings *settings, HostAddressList *addresses) {
    char name[IF_NAMESIZE];
    bool may_be_included = settings && settings->include_interfaces.count > 0;
    if (!is_the_hosts_own(address, source, may_be_included) || !if_indextoname(address->interface_index, name))
        return;
    bool is_included = may_be_included && patterns_match(&settings->include_interfaces, name);
    /* The way out counts whatever it is made of: an Open vSwitch port, or a container's veth. */
    if (!is_the_hosts_own(address, source, is_included) ||
        !(leads_out || is_included || interface_reaches_hardware(name)) || is_listed(addresses, name, address->text) ||
        interface_is_ignored(name, settings) ||
        (settings && patterns_match(&settings->ignore_addresses, address->text)))
        return;
    AUTO(close) int folder = interface_open(name);
    AUTO(free) char *mac = sysfs_line(folder, "address");
    *LIST_APPEND(addresses) = (HostAddress){
        .address = xstrdup(address->text),
        .prefix_length = address->prefix_length,
        .interface = inventory_text(name),
        .mac = inventory_mac(mac),
        .speed_mbps = interface_read_speed(folder),
    };
}

void addresses_scan(const InventorySettings *settings, HostAddressList *addresses) {
    const KernelAddress sources[] = {netlink_find_default_source(AF_INET), netlink_find_default_source(AF_INET6)};
    KernelAddressList all = netlink_list_addresses();
    for (int leading_out = 1; leading_out >= 0; leading_out--) {
        FOR_EACH(address, &all) {
            const KernelAddress *source = &sources[address->family == AF_INET6];
            bool leads_out = address->interface_index == source->interface_index || streq(address->text, source->text);
            if (leads_out == leading_out)
                add_if_wanted(address, source, leads_out, settings, addresses);
        }
    }
    free(all.items);
}
