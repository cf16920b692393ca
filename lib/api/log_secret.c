#include "lib/api/log_secret.h"

#include "lib/base/encoding.h"
#include "lib/base/text.h"

const KubeKind log_secret_kind = {
    "v1", "Secret", "secrets", .namespaced = true, .schema = &bare_object_schema, .metadata_only = true,
};

char *log_secret_name(const char *host_name) {
    return xasprintf(LOG_SECRET_PREFIX "%s", host_name);
}

static char *assignment_key(const char *key) {
    return xasprintf("%s.assignment", key);
}

void log_secret_put(json_t *patch, const char *key, const char *assignment_id, const Buffer *log) {
    AUTO(free) char *id_key = assignment_key(key);
    AUTO(free) char *id = base64_encode(assignment_id, strlen(assignment_id));
    AUTO(free) char *text = base64_encode(buffer_text(log), log->size);
    json_auto_t *addition = json_pack("{s:{s:s, s:s}}", "data", key, text, id_key, id);
    json_object_update_recursive(patch, addition);
}

char *log_secret_get(const Secret *secret, const char *key, const char *assignment_id) {
    AUTO(free) char *id_key = assignment_key(key);
    AUTO(buffer_clear) Buffer id = {0};
    AUTO(buffer_clear) Buffer log = {0};
    if (secret_read(secret, id_key, &id, NULL) < 0 || secret_read(secret, key, &log, NULL) < 0 ||
        (assignment_id && !streq(buffer_text(&id), assignment_id)))
        return NULL;
    return text_clean_block(buffer_text(&log), log.size, LOG_SECRET_MAX_BYTES);
}
