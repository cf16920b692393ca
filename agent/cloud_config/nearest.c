#include "agent/cloud_config/nearest.h"

#include "lib/base/list.h"
#include "lib/base/text.h"

/* The first row that has a part of the name counts. */
static const struct {
    const char *parts;
    const char *variable;
} rows[] = {
    {"provider", "ds.meta_data.provider_id"},
    {"zone failure facility metro placement rack datacenter location",
     "ferrule.labels[\"topology.kubernetes.io/zone\"]"},
    {"region", "ferrule.labels[\"topology.kubernetes.io/region\"]"},
    {"disk block volume ephemeral", "ferrule.disks.NAME.path"},
    {"vmid vm_id vm-id uuid instance_id instance-id instanceid server_id", "ds.meta_data.instance_id"},
    {"cluster", "ferrule.cluster"},
    {"machine", "ferrule.machine"},
    {"version", "ferrule.version"},
    {"mac hwaddr", "ferrule.ports.NAME.mac"},
    {"prefix netmask cidr", "ferrule.ports.NAME.prefix_length"},
    {"ipv6 ip6", "ds.meta_data.local_ipv6"},
    {"ip addr", "ds.meta_data.local_ipv4"},
    {"interface iface nic port", "ferrule.ports.NAME.interface"},
    {"host name fqdn dns node", "ds.meta_data.local_hostname"},
    {"id serial", "ds.meta_data.instance_id"},
};

const char *variable_nearest(const char *name) {
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(string_list_clear) StringList parts = string_list_split(row->parts, " ");
        FOR_EACH(part, &parts)
            if (strcasestr(name, *part))
                return row->variable;
    }
    /* What else a cloud says about a server, a site says with labels. */
    return "ferrule.labels[\"KEY\"]";
}
