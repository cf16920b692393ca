/* cloud-init joins a list of commands into one sh script, without -e. So they share variables and a working directory,
 * and an `if` or a here-document can span several of them. To learn each one's exit status all the same, a line that
 * notes it is added wherever the shell itself agrees that a command ends. */
#include "agent/bootstrap/shell.h"

#include "agent/cloud_config/mask.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define SHELL "/bin/sh"
#define MAX_QUOTED_BYTES 120
#define ALWAYS_CHECKED_BYTES (32 * 1024)
#define MAX_TRACE_BYTES (1024 * 1024)

/* Entries of the list that make up whole commands. */
typedef struct Group {
    size_t first;
    bool names_sentinel;
} Group;
typedef LIST_OF(Group) GroupList;

static bool parses(const Run *run, const char *text) {
    return run_program_succeeds(run, ARGV(SHELL, "-n"), text);
}

/* An open here-document or a continued line parses too, but would swallow a stray "fi". */
static bool is_complete(const Run *run, const char *text) {
    AUTO(free) char *with_stray_word = xasprintf("%sfi\n", text);
    return !text_has_suffix(text, "\\\n") && parses(run, text) && !parses(run, with_stray_word);
}

static bool does_nothing(const char *command) {
    command += strspn(command, " \t\n");
    return !*command || (*command == '#' && !strchr(command, '\n'));
}

/* The function appends "STATUS LOG-SIZE" to the trace. It keeps $?, and "&& :" keeps it from tripping `set -e`. */
static GroupList write_script(const Run *run, const BootstrapStep *step, const char *trace, Buffer *script) {
    buffer_append_text(script, "ferrule_note_status() { set -- $?; echo \"$1 $([ \"$1\" = 0 ] || command -p wc -c <");
    shell_append_quoted(script, run->log_path);
    buffer_append_text(script, ")\" >>");
    shell_append_quoted(script, trace);
    buffer_append_text(script, "; return \"$1\"; }\n");

    GroupList groups = {0};
    AUTO(buffer_clear) Buffer open_group = {0};
    size_t next_check = 0; /* the shell reads all of an open group at each check, so a long one gets fewer */
    for (size_t i = 0; i < step->commands.count; i++) {
        const char *command = step->commands.items[i];
        buffer_printf(script, "%s\n", command);
        if (open_group.size == 0 && does_nothing(command))
            continue;
        if (open_group.size == 0)
            LIST_APPEND(&groups)->first = i;
        buffer_printf(&open_group, "%s\n", command);
        groups.items[groups.count - 1].names_sentinel |= strstr(command, BOOTSTRAP_SENTINEL) != NULL;
        if (open_group.size < next_check && i + 1 < step->commands.count)
            continue;
        next_check = open_group.size < ALWAYS_CHECKED_BYTES ? 0 : open_group.size + open_group.size / 4;
        if (is_complete(run, open_group.data)) {
            next_check = 0;
            buffer_append_text(script, "{ ferrule_note_status && :; } 2>/dev/null\n");
            buffer_clear(&open_group);
        }
    }
    return groups;
}

bool shell_has_program(const char *program) {
    if (strchr(program, '/'))
        return access(program, X_OK) == 0;
    AUTO(string_list_clear) StringList folders = string_list_split(getenv("PATH"), ":");
    FOR_EACH(folder, &folders) {
        AUTO(free) char *path = xasprintf("%s/%s", *folder, program);
        if (access(path, X_OK) == 0)
            return true;
    }
    return false;
}

/* The first word, if it names a program: any other could be a secret. */
static char *find_program(const char *command) {
    command += strspn(command, " \t\n'\"");
    AUTO(free) char *word = xstrndup(command, strcspn(command, " \t\n'\";&|<>"));
    return *basename(word) && shell_has_program(word) ? xstrdup(basename(word)) : NULL;
}

static char *name_group(const BootstrapStep *step, const Group *group, bool quote) {
    if (!quote) {
        AUTO(free) char *program = find_program(step->commands.items[group->first]);
        return program ? xasprintf("%s[%zu] (%s)", step->name, group->first, program)
                       : xasprintf("%s[%zu]", step->name, group->first);
    }
    AUTO(free) char *command = mask_line(step->commands.items[group->first], MAX_QUOTED_BYTES);
    return xasprintf("%s[%zu] (%s)", step->name, group->first, text_trim(command));
}

/* Returns how many groups have ended. */
static size_t read_trace(const char *trace, const BootstrapStep *step, const GroupList *groups, bool quote,
                         RunSummary *summary) {
    AUTO(buffer_clear) Buffer text = {0};
    if (file_read(trace, MAX_TRACE_BYTES, &text, NULL) < 0)
        return 0;
    AUTO(string_list_clear) StringList lines = string_list_split(text.data, "\n");
    size_t ended = 0;
    for (; ended < lines.count && ended < groups->count; ended++) {
        char *rest;
        int status = (int)strtol(lines.items[ended], &rest, 10);
        if (status != 0)
            *LIST_APPEND(&summary->failures) = (CommandFailure){
                .step = name_group(step, &groups->items[ended], quote),
                .exit_status = status,
                .names_sentinel = groups->items[ended].names_sentinel,
                .ended_script = ended + 1 == groups->count,
                .log_size = strtoll(rest, NULL, 10),
            };
    }
    return ended;
}

/* A script may hold credentials, so it stays on the disk only while it runs. */
static int run_file(const Run *run, const BootstrapStep *step, const Buffer *script, Error *error) {
    AUTO(free) char *path = xasprintf("%s/%s", run->folder, step->name);
    int r = file_write_durably(path, script->data, script->size, 0700, error);
    r = r ?: run_program(run, step->kind == STEP_SCRIPT ? ARGV(path) : ARGV(SHELL, path), NULL, error);
    unlink(path);
    return r;
}

static void add_ending(RunSummary *summary, char *step, int exit_status) {
    *LIST_APPEND(&summary->failures) = (CommandFailure){step, exit_status, .ended_script = true};
}

static int run_commands(const Run *run, const BootstrapStep *step, bool quote, RunSummary *summary, Error *error) {
    AUTO(free) char *trace = xasprintf("%s/%s.trace", run->folder, step->name);
    AUTO(buffer_clear) Buffer script = {0};
    GroupList groups = write_script(run, step, trace, &script);
    int r = run_file(run, step, &script, error);

    size_t earlier = summary->failures.count;
    size_t ended = read_trace(trace, step, &groups, quote, summary);
    size_t count = summary->failures.count;
    bool ending_is_traced = count > earlier && summary->failures.items[count - 1].ended_script;
    AUTO(free) char *place = ended < groups.count ? name_group(step, &groups.items[ended], quote) : xstrdup(step->name);
    if (r < 0)
        summary->abort_step = TAKE(place);
    if (r > 0 && !ending_is_traced) /* by `exit`, `set -e`, a trap or a syntax error */
        add_ending(summary, TAKE(place), r);
    free(groups.items);
    return r < 0 ? r : 0;
}

int shell_run_step(const Run *run, const BootstrapStep *step, bool quote_commands, RunSummary *summary, Error *error) {
    if (step->kind == STEP_COMMANDS)
        return run_commands(run, step, quote_commands, summary, error);
    int r = run_file(run, step, &step->contents, error);
    if (r > 0)
        add_ending(summary, xstrdup(step->name), r);
    return r < 0 ? r : 0;
}
