#include "controller/operation/ledger.h"

#include "lib/base/buffer.h"
#include "lib/base/text.h"

/* NULL if they are another operation's, as in a copy under a new name. */
static const char *stored_results(const Operation *operation, const char *id) {
    const char *rest = text_after_prefix(meta_annotation(&operation->meta, ANNOTATION_RESULTS), id);
    return text_after_prefix(rest, "/");
}

Ledger *ledger_new(const Operation *operation) {
    AUTO(free) char *id = operation_id(operation);
    if (!stored_results(operation, id))
        return NULL;
    Ledger *ledger = NEW(Ledger);
    *ledger = (Ledger){TAKE(id), xstrdup(operation->meta.uid)};
    AUTO(string_list_clear)
    StringList hosts = string_list_split(meta_annotation(&operation->meta, ANNOTATION_HOSTS) ?: "", ",");
    FOR_EACH(host, &hosts)
        *LIST_APPEND(&ledger->entries) = (LedgerEntry){xstrdup(*host), RESULT_OPEN};
    FOR_EACH(entry, &ledger->entries)
        map_put(&ledger->by_host, entry->host, entry);
    ledger_update(ledger, operation);
    return ledger;
}

void ledger_free(Ledger *ledger) {
    if (!ledger)
        return;
    FOR_EACH(entry, &ledger->entries) {
        free(entry->host);
        free(entry->reason);
        free(entry->message);
    }
    free(ledger->entries.items);
    map_clear(&ledger->by_host);
    free(ledger->id);
    free(ledger->uid);
    free(ledger->version);
    free(ledger);
}

static void take_stored_result(LedgerEntry *entry, char letter, const Operation *operation) {
    entry->is_stored = letter == RESULT_SUCCEEDED || letter == RESULT_FAILED;
    if (!entry->is_stored || (entry->result == (HostResult)letter && (entry->reason || letter == RESULT_SUCCEEDED)))
        return;
    entry->result = (HostResult)letter;
    const OperationHost *listed = NULL;
    FOR_EACH(host, &operation->status.hosts)
        if (letter == RESULT_FAILED && host->phase == OPERATION_FAILED && streq(host->name, entry->host))
            listed = host;
    string_set(&entry->reason, listed ? listed->reason : NULL);
    string_set(&entry->message, listed ? listed->message : NULL);
}

static void count(Ledger *ledger, const LedgerEntry *entry) {
    ledger->succeeded += entry->result == RESULT_SUCCEEDED;
    ledger->failed += entry->result == RESULT_FAILED;
    ledger->unstored_failures += entry->result == RESULT_FAILED && !entry->is_stored;
}

bool ledger_update(Ledger *ledger, const Operation *operation) {
    if (streq(ledger->version, operation->meta.resource_version))
        return true;
    const char *letters = stored_results(operation, ledger->id);
    if (!letters || !streq(ledger->uid, operation->meta.uid))
        return false;
    string_set(&ledger->version, operation->meta.resource_version);
    ledger->succeeded = ledger->failed = ledger->unstored_failures = 0;
    FOR_EACH(entry, &ledger->entries) {
        take_stored_result(entry, *letters, operation);
        letters += *letters != '\0';
        count(ledger, entry);
    }
    return true;
}

LedgerEntry *ledger_find(const Ledger *ledger, const char *host) {
    return map_get(&ledger->by_host, host);
}

bool ledger_note(Ledger *ledger, LedgerEntry *entry, HostResult result, const char *reason, const char *message) {
    if (entry->result != RESULT_OPEN ||
        (result == RESULT_OPEN && streq(entry->reason, reason) && streq(entry->message, message)))
        return false;
    entry->result = result;
    string_set(&entry->reason, reason);
    string_set(&entry->message, message);
    count(ledger, entry);
    return true;
}

bool ledger_may_start_hosts(const Ledger *ledger, const Operation *operation) {
    return !operation->spec.suspend && !meta_is_deleting(&operation->meta) &&
           (int64_t)ledger->failed <= operation->spec.max_failures;
}

json_t *ledger_first_patch(const Operation *operation, const StringList *hosts) {
    AUTO(free) char *id = operation_id(operation);
    AUTO(free) char *names = string_list_join(hosts, ","), *results = xasprintf("%s/", id);
    json_t *patch = json_object();
    kube_object_set_annotation(patch, ANNOTATION_HOSTS, names);
    kube_object_set_annotation(patch, ANNOTATION_RESULTS, results);
    return patch;
}

json_t *ledger_patch(const Ledger *ledger, const Operation *operation) {
    AUTO(buffer_clear) Buffer results = {0};
    buffer_printf(&results, "%s/", ledger->id);
    FOR_EACH(entry, &ledger->entries)
        buffer_append(&results, &(char){(char)entry->result}, 1);
    if (ledger->succeeded + ledger->failed == 0 ||
        streq(results.data, meta_annotation(&operation->meta, ANNOTATION_RESULTS)))
        return NULL;
    json_t *patch = json_object();
    kube_object_set_annotation(patch, ANNOTATION_RESULTS, results.data);
    return patch;
}
