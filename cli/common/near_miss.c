#include "cli/common/near_miss.h"

#include <ctype.h>

#include "lib/base/buffer.h"

#define SHORTEST_COMPARED 4
#define LONGEST_COMPARED 40

/* Two marks are one slip apart if they are equal once each has lost at most one character. */
static void add_keys(StringList *keys, const char *namespace, const char *mark) {
    AUTO(buffer_clear) Buffer plain = {0};
    for (const char *c = mark ?: ""; *c && plain.size < LONGEST_COMPARED; c++)
        if (isalnum((unsigned char)*c))
            buffer_printf(&plain, "%c", tolower((unsigned char)*c));
    for (size_t lost = 0; plain.size >= SHORTEST_COMPARED && lost <= plain.size; lost++)
        string_list_take(
            keys, xasprintf("%s/%.*s%s", namespace, (int)lost, plain.data, plain.data + lost + (lost < plain.size)));
}

void near_misses_add(NearMisses *misses, const Host *host) {
    if (host->spec.user || !host->enrollment)
        return;
    AUTO(string_list_clear) StringList keys = {0};
    add_keys(&keys, host->meta.namespace, host->enrollment->serial);
    FOR_EACH(mac, &host->enrollment->macs)
        add_keys(&keys, host->meta.namespace, *mac);
    FOR_EACH(key, &keys)
        free(map_put(&misses->host_names, *key, xstrdup(host->meta.name)));
}

const char *near_misses_find(const NearMisses *misses, const Host *declared) {
    if (declared->spec.user || declared->enrollment || !declared->spec.expect)
        return NULL;
    AUTO(string_list_clear) StringList keys = {0};
    add_keys(&keys, declared->meta.namespace, declared->spec.expect->serial);
    add_keys(&keys, declared->meta.namespace, declared->spec.expect->mac);
    const char *name = NULL;
    FOR_EACH(key, &keys)
        name = name ?: map_get(&misses->host_names, *key);
    return name;
}

void near_misses_clear(NearMisses *misses) {
    MAP_FOR_EACH(entry, &misses->host_names)
        free(entry->value);
    map_clear(&misses->host_names);
}
