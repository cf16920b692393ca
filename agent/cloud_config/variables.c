#include "agent/cloud_config/variables.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <inttypes.h>

#include "agent/cloud_config/nearest.h"
#include "lib/base/text.h"

/* clang-format off */
DEFINE_SCHEMA(variables_schema, Variables,
    FIELD(Variables, host_name, "hostName"),
    FIELD(Variables, node_name, "nodeName"),
    FIELD(Variables, addresses, "addresses"),
    FIELD_STRUCT(Variables, assignment, "assignment", assignment_schema));
/* clang-format on */

static bool has_only(const char *text, const char *punctuation) {
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(punctuation, *c))
            return false;
    return true;
}

static bool is_word(const char *text) {
    return isalnum((unsigned char)text[0]) && has_only(text, "._+-");
}

static bool is_address_of(int family, const char *text) {
    struct in6_addr parsed;
    return inet_pton(family, text, &parsed) == 1;
}

static bool is_address(const char *text) {
    return is_address_of(AF_INET, text) || is_address_of(AF_INET6, text);
}

static bool is_mac(const char *text) {
    return isxdigit((unsigned char)text[0]) && !text[strspn(text, "0123456789abcdefABCDEF:")];
}

static bool is_device_path(const char *text) {
    return text_after_prefix(text, "/dev/") && has_only(text, "/._+-:=@") && !strstr(text, "/../");
}

static bool is_provider_id(const char *text) {
    return isalpha((unsigned char)text[0]) && strstr(text, "://") && has_only(text, "/._-:");
}

typedef struct ValueKind {
    const char *description;
    bool (*accepts)(const char *text);
} ValueKind;

static const ValueKind kind_name = {"a DNS name", text_is_dns_subdomain};
static const ValueKind kind_word = {"a single word", is_word};
static const ValueKind kind_address = {"an IP address", is_address};
static const ValueKind kind_mac = {"a hardware address", is_mac};
static const ValueKind kind_path = {"the path of a device", is_device_path};
static const ValueKind kind_provider_id = {"a provider ID", is_provider_id};

typedef struct Variable {
    const char *name;
    const ValueKind *kind;
    const char *text;
    int64_t number; /* in place of the text, if the kind is NULL */
} Variable;

/* Between braces that were never meant as Jinja there can be a password. */
static int refuse_name(const char *name, Error *error) {
    bool is_meant =
        text_after_prefix(name, "ds.") || text_after_prefix(name, "v1.") || text_after_prefix(name, "ferrule.");
    return error_set(error, ENOENT, "unknown variable%s%.300s: the nearest is %s", is_meant ? " " : "",
                     is_meant ? name : "", variable_nearest(name));
}

static int read_value(const Variable *table, size_t count, const char *key, const char *name, char **ret,
                      Error *error) {
    for (const Variable *variable = table; variable < table + count; variable++) {
        if (!streq(variable->name, key))
            continue;
        if (variable->kind ? text_is_empty(variable->text) : variable->number <= 0)
            return error_set(error, ENODATA, "the variable %s has no value on this host", name);
        if (variable->kind && !variable->kind->accepts(variable->text))
            return error_set(error, EINVAL, "the value of %s, \"%.80s\", is not %s", name, variable->text,
                             variable->kind->description);
        *ret = variable->kind ? xstrdup(variable->text) : xasprintf("%" PRId64, variable->number);
        return 0;
    }
    return refuse_name(name, error);
}

/* The FIELD of "OWNER.FIELD", if OWNER is the one asked for. */
static const char *field_of(const Variables *variables, const char *rest, const char *owner) {
    const char *dot = variables->samples ? strchr(rest, '.') : text_after_prefix(rest, owner ?: "");
    return dot && *dot == '.' ? dot + 1 : NULL;
}

static int look_up_port(const Variables *variables, const char *rest, const char *name, char **ret, Error *error) {
    FOR_EACH(port, &variables->assignment.ports) {
        const Variable table[] = {
            {"interface", &kind_word, port->interface},
            {"mac", &kind_mac, port->mac},
            {"address", &kind_address, port->address},
            {"prefix_length", .number = port->prefix_length},
        };
        const char *field = field_of(variables, rest, port->name);
        if (field)
            return read_value(table, ARRAY_SIZE(table), field, name, ret, error);
    }
    return error_set(error, ENOENT, "unknown variable %s: the FerruleMachine's spec.ports has no such port", name);
}

static int look_up_disk(const Variables *variables, const char *rest, const char *name, char **ret, Error *error) {
    FOR_EACH(disk, &variables->assignment.disks) {
        AUTO(free) char *sample = xasprintf("%s-%.*s", disk->path ?: "", (int)strcspn(rest, "."), rest);
        const Variable table[] = {
            {"path", &kind_path, variables->samples ? sample : disk->path},
            {"size_bytes", .number = disk->size_bytes},
        };
        const char *field = field_of(variables, rest, disk->name);
        if (field)
            return read_value(table, ARRAY_SIZE(table), field, name, ret, error);
    }
    return error_set(error, ENOENT, "unknown variable %s: the FerruleMachine's spec.disks has no such disk", name);
}

static int look_up_label(const Variables *variables, const char *key, char **ret, Error *error) {
    if (!isalnum((unsigned char)key[0]) || !has_only(key, "./_-"))
        return error_set(error, EINVAL,
                         "ferrule.labels takes the key of a label, as in ferrule.labels[\"example.com/rack\"]");
    const char *value = variables->samples ? "sample" : string_map_get(&variables->assignment.labels, key);
    if (!value)
        return error_set(error, ENODATA, "the FerruleHost had no label %.320s when it was claimed", key);
    if (*value && !is_word(value))
        return error_set(error, EINVAL, "the value of the label %.320s is not a single word", key);
    *ret = xstrdup(value);
    return 0;
}

static const char *first_address(const Variables *variables, int family) {
    FOR_EACH(port, &variables->assignment.ports)
        if (port->address && is_address_of(family, port->address))
            return port->address;
    FOR_EACH(address, &variables->addresses)
        if (is_address_of(family, *address))
            return *address;
    return NULL;
}

int variables_look_up(const Variables *variables, const char *name, char **ret, Error *error) {
    const char *rest = text_after_prefix(name, "ferrule.ports.");
    if (rest)
        return look_up_port(variables, rest, name, ret, error);
    rest = text_after_prefix(name, "ferrule.disks.");
    if (rest)
        return look_up_disk(variables, rest, name, ret, error);
    rest = text_after_prefix(name, "ferrule.labels.");
    if (rest)
        return look_up_label(variables, rest, ret, error);

    const Assignment *assignment = &variables->assignment;
    const Variable table[] = {
        {"local_hostname", &kind_name, variables->node_name},
        {"v1.local_hostname", &kind_name, variables->node_name},
        {"ds.meta_data.local_hostname", &kind_name, variables->node_name},
        {"ds.meta_data.hostname", &kind_name, variables->node_name},
        {"ds.meta_data.name", &kind_name, variables->node_name},
        {"ds.meta_data.uuid", &kind_word, assignment->id},
        {"instance_id", &kind_word, assignment->id},
        {"v1.instance_id", &kind_word, assignment->id},
        {"ds.meta_data.instance_id", &kind_word, assignment->id},
        {"ds.meta_data.local_ipv4", &kind_address, first_address(variables, AF_INET)},
        {"ds.meta_data.local_ipv6", &kind_address, first_address(variables, AF_INET6)},
        {"ds.meta_data.provider_id", &kind_provider_id, assignment->provider_id},
        {"ferrule.host", &kind_name, variables->host_name},
        {"ferrule.machine", &kind_name, assignment->machine},
        {"ferrule.cluster", &kind_name, assignment->cluster},
        {"ferrule.version", &kind_word, assignment->version},
    };
    /* cloud-init offers ds.meta_data["local-hostname"] under both spellings. */
    AUTO(free) char *key = text_replace(xstrdup(name), '-', '_');
    return read_value(table, ARRAY_SIZE(table), key, name, ret, error);
}

Variables variables_sample(void) {
    Variables sample = {
        .host_name = xstrdup("sample-host"),
        .node_name = xstrdup("sample-host"),
        .addresses = string_list_split("192.0.2.10 2001:db8::10", " "),
        .assignment = {.id = xstrdup("0123456789abcdef0123456789abcdef"),
                       .machine = xstrdup("sample-machine"),
                       .cluster = xstrdup("sample-cluster"),
                       .provider_id = xstrdup("ferrule://sample/sample-host"),
                       .version = xstrdup("v1.34.0")},
        .samples = true,
    };
    *LIST_APPEND(&sample.assignment.ports) = (ResolvedPort){
        .interface = xstrdup("ens1f0"),
        .mac = xstrdup("00:00:5e:00:53:01"),
        .address = xstrdup("192.0.2.10"),
        .prefix_length = 24,
    };
    *LIST_APPEND(&sample.assignment.disks) =
        (ResolvedDisk){.path = xstrdup("/dev/disk/by-id/sample"), .size_bytes = 960197124096};
    return sample;
}
