#include "controller/operation/kinds.h"

#include "lib/base/encoding.h"
#include "lib/base/text.h"

#define DIGEST_DIGITS 32

static const OperationKind kinds[] = {
    {WORK_REBOOT, .disrupts = true},
    {WORK_HOOK, .disrupts = true},
    {WORK_RESET, .disrupts = true, .ends_node = true, .needs_free_host = true},
    {WORK_WIPE, .needs_free_host = true, .times_itself = true},
    {WORK_UPGRADE, .disrupts = true},
    {WORK_REDIRECT},
    {WORK_LOGS, SLOT_LOGS},
};

const OperationKind *operation_kind_find(const char *work) {
    FOR_EACH_IN_ARRAY(kind, kinds)
        if (streq(kind->work, work))
            return kind;
    return NULL;
}

static char *digest(const char *text) {
    char *hex = sha256_hex(text, strlen(text));
    hex[DIGEST_DIGITS] = '\0';
    return hex;
}

/* Hosts have it on record, so the recipe must never change. Logs are read afresh for each object. */
char *operation_id(const Operation *operation) {
    const OperationSpec *spec = &operation->spec;
    AUTO(buffer_clear) Buffer text = {0};
    buffer_printf(&text, "%s %s %s", spec->logs ? operation->meta.uid : operation->meta.name, operation_work(spec),
                  (spec->hook       ? spec->hook->name
                   : spec->redirect ? spec->redirect->secret_name
                                    : NULL)
                      ?: "");
    if (spec->hook)
        FOR_EACH(parameter, &spec->hook->parameters)
            buffer_printf(&text, " %s=%zu:%s", parameter->key, strlen(parameter->value), parameter->value);
    if (spec->wipe)
        FOR_EACH(disk, &spec->wipe->disks)
            buffer_printf(&text, " %s=%zu:%s", wipe_method_names[spec->wipe->method], strlen(*disk), *disk);
    if (spec->upgrade)
        buffer_append_text(&text, spec->upgrade->version ?: "");
    return digest(text.data);
}

char *operation_logs_secret(const char *id, const char *host_name) {
    AUTO(free) char *key = kube_key(id, host_name);
    AUTO(free) char *hex = digest(key);
    return xasprintf(LOGS_SECRET_PREFIX "%s", hex);
}

bool operation_drains(const Operation *operation) {
    return operation_kind_find(operation_work(&operation->spec))->disrupts &&
           (!operation->spec.drain.known || operation->spec.drain.value);
}
