#include "tests/fuzz/targets.h"

#include <stdio.h>

#include "lib/base/text.h"

const FuzzTarget fuzz_targets[] = {
    {"cloud_config", fuzz_cloud_config},
    {"configuration", fuzz_configuration},
    {"csr", fuzz_csr},
    {"hook_output", fuzz_hook_output},
    {"kubeconfig", fuzz_kubeconfig},
    {"lvm_text", fuzz_lvm_text},
    {"report", fuzz_report},
    {"smbios", fuzz_smbios},
    {"sysfs", fuzz_sysfs},
    {"watch", fuzz_watch},
    {0},
};

void fuzz_broken(const char *file, int line, const char *promise) {
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, promise);
    abort();
}

void require_explained(int result, const Error *error) {
    if (result >= 0)
        return;
    AUTO(free) char *clean = text_clean_line(error->message, SIZE_MAX);
    require(error->message[0] && streq(clean, error->message));
}

static void require_clean_json(json_t *json, size_t max_bytes) {
    const char *key;
    size_t index;
    json_t *child;
    json_object_foreach(json, key, child)
        require_clean_json(child, max_bytes);
    json_array_foreach(json, index, child)
        require_clean_json(child, max_bytes);
    if (json_is_string(json)) {
        AUTO(free) char *clean = text_clean_block(json_string_value(json), json_string_length(json), max_bytes);
        require(streq(clean, json_string_value(json)));
    }
}

void require_clean(const Schema *schema, const void *object, size_t max_bytes) {
    json_auto_t *json = schema_encode(schema, object);
    require_clean_json(json, max_bytes);
}
