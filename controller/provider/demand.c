#include "controller/provider/demand.h"

#include <inttypes.h>

#include "controller/provider/address.h"
#include "lib/base/text.h"

const FerruleClusterSpec no_ferrule_cluster;

int64_t quantity_bytes(const json_t *quantity) {
    int64_t bytes = json_integer_value(quantity);
    if (json_is_string(quantity) && !text_parse_quantity(json_string_value(quantity), &bytes))
        return -1;
    return bytes < 0 ? -1 : bytes;
}

char *demand_port_name(const Demand *demand, const PortIntent *port) {
    return xstrdup(port->name ?: port->network) ?: xasprintf("port%td", port - demand->spec->ports.items);
}

char *demand_disk_name(const Demand *demand, const DiskIntent *disk) {
    return xstrdup(disk->name) ?: xasprintf("disk%td", disk - demand->spec->disks.items);
}

static int validate_network(const Demand *demand, const char *name, Error *error) {
    FOR_EACH(network, &demand->cluster->networks) {
        if (!streq(network->name, name))
            continue;
        if (!cidr_is_valid(network->cidr))
            return error_set(error, EINVAL, "the cidr of the FerruleCluster's network %s is not ADDRESS/LENGTH", name);
        return 0;
    }
    return error_set(error, EINVAL, "the FerruleCluster's spec.networks has no network %s", name);
}

static int validate_ports(const Demand *demand, Error *error) {
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(port, &demand->spec->ports) {
        AUTO(free) char *name = demand_port_name(demand, port);
        if (string_list_contains(&names, name))
            return error_set(error, EINVAL, "two ports are called %s; give each a name of its own", name);
        string_list_add(&names, name);
        if (port->network && validate_network(demand, port->network, error) < 0)
            return error_wrap(error, EINVAL, "port %s", name);
    }
    return 0;
}

static int validate_size(const char *field, const json_t *quantity, Error *error) {
    int64_t bytes = quantity_bytes(quantity);
    if (quantity_lacks_unit(bytes))
        return error_set(error, EINVAL, "%s is %" PRId64 " bytes: give it a unit, such as Gi", field, bytes);
    return bytes < 0 ? error_set(error, EINVAL, "%s is not a size such as 256Gi", field) : 0;
}

static int validate_disks(const Demand *demand, Error *error) {
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(disk, &demand->spec->disks) {
        AUTO(free) char *name = demand_disk_name(demand, disk);
        if (string_list_contains(&names, name))
            return error_set(error, EINVAL, "two disks are called %s; give each a name of its own", name);
        string_list_add(&names, name);
        if (validate_size("minSize", disk->min_size, error) < 0 || validate_size("maxSize", disk->max_size, error) < 0)
            return error_wrap(error, EINVAL, "disk %s", name);
        if (disk->max_size && quantity_bytes(disk->max_size) < quantity_bytes(disk->min_size))
            return error_set(error, EINVAL, "disk %s: maxSize is below minSize", name);
    }
    return 0;
}

int demand_validate(const Demand *demand, Error *error) {
    if (validate_size("hardware.minMemory", demand->spec->hardware.min_memory, error) < 0)
        return -EINVAL;
    if (demand->failure_domain && !demand->cluster->failure_domain_label)
        return error_set(
            error, EINVAL,
            "the Machine asks for failure domain %s, but the FerruleCluster has no spec.failureDomainLabel",
            demand->failure_domain);
    return validate_ports(demand, error) ?: validate_disks(demand, error);
}

char *demand_key(const Demand *demand) {
    json_auto_t *parts = json_pack("[o, o, s?, s?, s?, b]", schema_encode(&ferrule_machine_spec_schema, demand->spec),
                                   schema_encode(&ferrule_cluster_spec_schema, demand->cluster), demand->failure_domain,
                                   demand->endpoint, demand->group, demand->control_plane);
    return json_to_text(parts);
}

Demand demand_copy(const Demand *demand) {
    Demand copy = *demand;
    copy.spec = schema_duplicate(&ferrule_machine_spec_schema, demand->spec);
    copy.cluster = schema_duplicate(&ferrule_cluster_spec_schema, demand->cluster);
    copy.failure_domain = xstrdup(demand->failure_domain);
    copy.endpoint = xstrdup(demand->endpoint);
    copy.group = xstrdup(demand->group);
    return copy;
}

void demand_clear_copy(Demand *copy) {
    schema_free(&ferrule_machine_spec_schema, (void *)copy->spec);
    schema_free(&ferrule_cluster_spec_schema, (void *)copy->cluster);
    free((void *)copy->failure_domain);
    free((void *)copy->endpoint);
    free((void *)copy->group);
    *copy = (Demand){0};
}
