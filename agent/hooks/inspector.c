#include "agent/hooks/inspector.h"

#include "agent/hooks/findings.h"
#include "lib/base/log.h"
#include "lib/base/map.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define STORED_VERSION 1
#define FIRST_RETRY_DELAY SECONDS(30)

typedef struct Reports {
    HookReportList hooks;
} Reports;

/* clang-format off */
static DEFINE_SCHEMA(hook_report_schema, HookReport,
    FIELD_ALWAYS(HookReport, path, "path"),
    FIELD_STRUCT(HookReport, findings, "findings", hook_findings_schema));

static DEFINE_SCHEMA(reports_schema, Reports,
    FIELD_LIST(Reports, hooks, "hooks", hook_report_schema));
/* clang-format on */

struct Inspector {
    const Executor *executor;
    InspectorOptions options;
    char *hooks_dir;
    char *store;
    Reports reports;
    StringList round; /* the hooks' paths */
    size_t next;
    bool busy;
    bool wanted;
    Map runs; /* each hook's latest, by path: it may not have died yet */
    Timer step;
    Timer retry;
};

static void announce(Inspector *inspector) {
    Error error;
    if (inspector->store &&
        stored_write(inspector->store, STORED_VERSION, &reports_schema, &inspector->reports, &error) < 0)
        log_warning("%s", error.message);
    inspector->options.changed(inspector->options.userdata);
}

static HookReport *find_report(Inspector *inspector, const char *path) {
    FOR_EACH(report, &inspector->reports.hooks)
        if (streq(report->path, path))
            return report;
    return NULL;
}

static int compare_reports(const void *a, const void *b) {
    return strcmp(basename(((const HookReport *)a)->path), basename(((const HookReport *)b)->path));
}

/* Whether that is news. */
static bool record(Inspector *inspector, const char *path, const HookFindings *findings) {
    HookReport *report = find_report(inspector, path);
    if (schema_equal(&hook_findings_schema, findings, report ? &report->findings : &(HookFindings){0}))
        return false;
    AUTO(hook_findings_clear) HookFindings copy = {0};
    schema_copy(&hook_findings_schema, findings, &copy);
    if (!report) {
        report = LIST_APPEND(&inspector->reports.hooks);
        report->path = xstrdup(path);
    }
    hook_findings_clear(&report->findings);
    report->findings = TAKE(copy);
    LIST_SORT(&inspector->reports.hooks, compare_reports);
    announce(inspector);
    return true;
}

/* What a hook wrote to standard error may differ each time, so it goes to the log and not into the check. */
static void record_failure(Inspector *inspector, const char *path, const char *message, const char *errors) {
    const HookReport *earlier = find_report(inspector, path);
    AUTO(free) char *slug = hook_slug(path);
    AUTO(free) char *name = xasprintf("hook-%s", slug);
    static char remedy[] = "Fix the hook, or mask it; the agent's log has what it wrote to standard error.";
    /* A first failure is often a passing one: at boot, or just after our own restart. */
    const CheckList *had = earlier ? &earlier->findings.checks : &(CheckList){0};
    if (had->count != 1 || !streq(had->items[0].name, name))
        timer_start_within(&inspector->retry, FIRST_RETRY_DELAY);

    Check check = {name, CHECK_UNKNOWN, (char *)message, remedy};
    HookFindings findings = earlier ? earlier->findings : (HookFindings){0};
    findings.checks = (CheckList){&check, 1};
    if (record(inspector, path, &findings))
        log_warning("%s%s%s", message, errors ? ": " : "", errors ?: "");
}

static void on_hook_done(const HookResult *result, void *userdata) {
    Inspector *inspector = userdata;
    const char *path = inspector->round.items[inspector->next++];
    if (result->outcome == HOOK_FAILED)
        record_failure(inspector, path, result->message, result->errors);
    else
        record(inspector, path, &result->findings);
    if (!hook_run_is_alive(map_get(&inspector->runs, path)))
        hook_run_free(map_remove(&inspector->runs, path));
    timer_start(&inspector->step, 0);
}

static void begin_round(Inspector *inspector) {
    Error error;
    inspector->busy = true;
    inspector->next = 0;
    string_list_clear(&inspector->round);
    if (hooks_find(inspector->hooks_dir, inspector->options.profile_hooks, HOOK_INSPECT, &inspector->round, &error) <
        0) {
        AUTO(free) char *message = text_clean_line(error.message, CHECK_MAX_MESSAGE_BYTES);
        record_failure(inspector, "folder", message, NULL);
        return;
    }
    HookReportList *reports = &inspector->reports.hooks;
    size_t before = reports->count;
    for (size_t i = before; i-- > 0;) {
        if (!string_list_contains(&inspector->round, reports->items[i].path)) {
            schema_clear(&hook_report_schema, &reports->items[i]);
            LIST_DELETE(reports, i);
        }
    }
    if (reports->count < before)
        announce(inspector);
}

static void on_step(void *userdata) {
    Inspector *inspector = userdata;
    if (!inspector->busy && TAKE(inspector->wanted))
        begin_round(inspector);
    /* One that cannot be killed keeps the check that says so, and gets no second copy. */
    while (inspector->next < inspector->round.count &&
           hook_run_is_alive(map_get(&inspector->runs, inspector->round.items[inspector->next])))
        inspector->next++;
    if (inspector->next == inspector->round.count) {
        inspector->busy = false;
        if (inspector->wanted)
            timer_start(&inspector->step, 0);
        return;
    }
    HookRequest request = {inspector->round.items[inspector->next], HOOK_INSPECT};
    json_auto_t *inventory = inspector->options.prepare(&request, inspector->options.userdata);
    request.inventory = inventory;
    hook_run_free(
        map_put(&inspector->runs, request.path, hook_run(inspector->executor, &request, on_hook_done, inspector)));
}

static void on_retry(void *userdata) {
    inspector_start(userdata);
}

Inspector *inspector_new(const Executor *executor, const InspectorOptions *options) {
    Inspector *inspector = NEW(Inspector);
    *inspector = (Inspector){executor, *options, xstrdup(options->hooks_dir)};
    timer_init(&inspector->step, executor->loop, on_step, inspector);
    timer_init(&inspector->retry, executor->loop, on_retry, inspector);
    if (!options->state_dir)
        return inspector;
    inspector->store = xasprintf("%s/hook-findings.json", options->state_dir);
    Error error;
    int r = stored_read(inspector->store, STORED_VERSION, &reports_schema, &inspector->reports, &error);
    if (r < 0 && r != -ENOENT)
        log_warning("%s", error.message);
    FOR_EACH(report, &inspector->reports.hooks)
        report->path = report->path ?: xstrdup("");
    return inspector;
}

void inspector_free(Inspector *inspector) {
    if (!inspector)
        return;
    MAP_FOR_EACH(entry, &inspector->runs)
        hook_run_free(entry->value);
    map_clear(&inspector->runs);
    timer_clear(&inspector->step);
    timer_clear(&inspector->retry);
    schema_clear(&reports_schema, &inspector->reports);
    string_list_clear(&inspector->round);
    free(inspector->hooks_dir);
    free(inspector->store);
    free(inspector);
}

void inspector_start(Inspector *inspector) {
    inspector->wanted = true;
    if (!inspector->busy)
        timer_start(&inspector->step, 0);
}

bool inspector_is_busy(const Inspector *inspector) {
    return inspector->busy || inspector->wanted;
}

const HookReportList *inspector_reports(const Inspector *inspector) {
    return &inspector->reports.hooks;
}
