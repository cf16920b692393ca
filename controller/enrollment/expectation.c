#include "controller/enrollment/expectation.h"

#include "controller/enrollment/decide.h"
#include "lib/base/text.h"

/* People copy these from labels and spreadsheets: in either case, and MAC addresses with dashes too. */
static char *serial_key(const char *namespace, const char *serial) {
    AUTO(free) char *copy = text_trim(xstrdup(serial));
    return text_lower(xasprintf("%s/serial/%s", namespace, copy));
}

static char *mac_key(const char *namespace, const char *mac) {
    AUTO(free) char *copy = text_replace(xstrdup(mac), '-', ':');
    return text_lower(xasprintf("%s/mac/%s", namespace, copy));
}

static StringList keys_of_claim(const HostClaim *claim) {
    StringList keys = {0};
    if (claim->serial)
        string_list_take(&keys, serial_key(claim->namespace, claim->serial));
    FOR_EACH(mac, &claim->macs)
        string_list_take(&keys, mac_key(claim->namespace, *mac));
    return keys;
}

/* Empty unless the host waits. */
static StringList keys_of_host(const Host *host) {
    StringList keys = {0};
    const HostExpectation *expect = host->spec.expect;
    if (!expect || host->spec.user || meta_annotation(&host->meta, ANNOTATION_EXPECTATION_MET))
        return keys;
    if (expect->serial)
        string_list_take(&keys, serial_key(host->meta.namespace, expect->serial));
    if (expect->mac)
        string_list_take(&keys, mac_key(host->meta.namespace, expect->mac));
    return keys;
}

/* Whether the host still waits for its first key, and the claim has all that spec.expect names. */
static bool expectation_is_met(const Host *host, const HostClaim *claim) {
    AUTO(string_list_clear) StringList wanted = keys_of_host(host), offered = keys_of_claim(claim);
    FOR_EACH(key, &wanted)
        if (!string_list_contains(&offered, *key))
            return false;
    return wanted.count > 0;
}

static char *index_by_expectation(const void *host) {
    AUTO(string_list_clear) StringList keys = keys_of_host(host);
    return keys.count > 0 ? xstrdup(keys.items[0]) : NULL;
}

const Host *expectation_find_host(KubeCache *hosts, const HostClaim *claim) {
    const Host *named = kube_cache_get(hosts, claim->namespace, claim->name);
    if (named && expectation_is_met(named, claim))
        return named;
    AUTO(string_list_clear) StringList keys = keys_of_claim(claim);
    FOR_EACH(key, &keys)
        FOR_EACH(host, kube_cache_find(hosts, index_by_expectation, *key))
            if (expectation_is_met(*host, claim))
                return *host;
    return NULL;
}
