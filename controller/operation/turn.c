#include "controller/operation/turn.h"

#include "lib/base/text.h"

static const struct {
    const char *operation;
    const char *progress;
} annotations[SLOT_COUNT] = {
    [SLOT_WORK] = {ANNOTATION_OPERATION, ANNOTATION_OPERATION "-progress"},
    [SLOT_LOGS] = {ANNOTATION_LOGS_OPERATION, ANNOTATION_LOGS_OPERATION "-progress"},
};

static const char *const stage_names[] = {"Checking", "Draining", "Working", NULL};

/* clang-format off */
DEFINE_SCHEMA(turn_schema, Turn,
    FIELD(Turn, id, "id"),
    FIELD(Turn, kind, "kind"),
    FIELD_ENUM(Turn, stage, "stage", stage_names),
    FIELD(Turn, drain, "drain"),
    FIELD(Turn, deadline, "deadline"),
    FIELD(Turn, version, "version"),
    FIELD(Turn, boot_id, "bootID"),
    FIELD(Turn, failing_checks, "failingChecks"),
    FIELD(Turn, containers, "containers"));
/* clang-format on */

const char *turn_operation(const Host *host, Slot slot) {
    return meta_annotation(&host->meta, annotations[slot].operation);
}

Turn turn_read(const Host *host, Slot slot) {
    const char *text = turn_operation(host, slot) ? meta_annotation(&host->meta, annotations[slot].progress) : NULL;
    json_auto_t *json = text ? json_loads(text, 0, NULL) : NULL;
    Turn turn = {0};
    bool is_readable = json && schema_decode(&turn_schema, json, &turn, NULL) >= 0;
    const OperationKind *kind = operation_kind_find(turn.kind);
    if (!is_readable || !kind || kind->slot != slot || !text_is_dns_label(turn.id ?: ""))
        turn_clear(&turn);
    return turn;
}

json_t *turn_patch(Slot slot, const char *operation, const Turn *turn) {
    json_auto_t *json = turn ? schema_encode(&turn_schema, turn) : NULL;
    AUTO(free) char *text = json ? json_to_text(json) : NULL;
    json_t *patch = json_object();
    kube_object_set_annotation(patch, annotations[slot].operation, operation);
    kube_object_set_annotation(patch, annotations[slot].progress, text);
    return patch;
}

static char *index_by_slot(const Host *host, Slot slot) {
    return turn_operation(host, slot) ? kube_key(host->meta.namespace, turn_operation(host, slot)) : NULL;
}

static char *index_by_work(const void *host) {
    return index_by_slot(host, SLOT_WORK);
}

static char *index_by_logs(const void *host) {
    return index_by_slot(host, SLOT_LOGS);
}

char *(*const turn_indexes[SLOT_COUNT])(const void *host) = {[SLOT_WORK] = index_by_work, [SLOT_LOGS] = index_by_logs};
