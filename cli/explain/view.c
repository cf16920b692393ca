#include "cli/explain/view.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/common/output.h"
#include "lib/base/text.h"

#define MARK_WIDTH 4
#define NAME_WIDTH 14
#define MESSAGE_INDENT (2 + MARK_WIDTH + 2 + NAME_WIDTH + 2)
#define MAX_MACHINES_SHOWN 20

static const struct {
    const char *text;
    Colour colour;
} marks[] = {
    [FINDING_OK] = {"ok", COLOUR_GREEN},         [FINDING_SKIPPED] = {"-", COLOUR_DIM},
    [FINDING_WARNING] = {"warn", COLOUR_YELLOW}, [FINDING_WAITING] = {"WAIT", COLOUR_YELLOW},
    [FINDING_BROKEN] = {"FAIL", COLOUR_RED},     [FINDING_NOT_REACHED] = {"", COLOUR_DIM},
};

/* Lines are broken only for a terminal, so that a pipe can be searched for a phrase. */
static size_t room_for_message(void) {
    struct winsize size;
    bool is_known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 2 * MESSAGE_INDENT;
    return is_known ? (size_t)size.ws_col - MESSAGE_INDENT : SIZE_MAX;
}

/* A word that is longer than the room stays whole. */
static void break_lines(char *text, size_t room) {
    char *line = text, *blank = NULL;
    for (char *c = text; *c; c++) {
        if (*c == '\n' || *c == ' ')
            blank = c;
        if (blank && (*c == '\n' || (size_t)(c - line) >= room)) {
            *blank = '\n';
            line = TAKE(blank) + 1;
        }
    }
}

void explanation_view_print_finding(const Finding *finding) {
    const char *reason = finding->state == FINDING_OK ? NULL : finding->reason;
    bool has_both = reason && !text_is_empty(finding->message);
    AUTO(free) char *text = xasprintf("%s%s%s", reason ?: "", has_both ? ": " : "", finding->message ?: "");
    break_lines(text, room_for_message());
    AUTO(string_list_clear) StringList lines = string_list_split(text, "\n");

    print_text(marks[finding->state].colour, "  %-*s  ", MARK_WIDTH, marks[finding->state].text);
    if (lines.count == 0)
        print_line(COLOUR_DIM, "%s", finding->name);
    FOR_EACH(line, &lines) {
        if (line == lines.items)
            print_line(COLOUR_NONE, "%-*s  %s", NAME_WIDTH, finding->name, *line);
        else
            print_line(COLOUR_NONE, "%*s%s", MESSAGE_INDENT, "", *line);
    }

    AUTO(table_clear) Table values = {.indent = MESSAGE_INDENT + 2};
    FOR_EACH(value, &finding->values)
        table_add_row(&values, value->name, value->value ?: "(none)");
    table_print(&values);

    AUTO(string_list_clear) StringList log = string_list_split(finding->log, "\n");
    FOR_EACH(line, &log)
        print_line(COLOUR_DIM, "%*s| %s", MESSAGE_INDENT, "", *line);
}

void explanation_view_print_remedy(const Cli *cli, const Explanation *explanation, const Finding *finding) {
    const Remedy *remedy = finding->remedy;
    if (!remedy)
        return;
    if (remedy->command && remedy->place == PLACE_HOST)
        print_line(COLOUR_NONE, "%s On %s:", remedy->advice, explanation->host);
    else if (remedy->command && remedy->place == PLACE_WORKLOAD_CLUSTER)
        print_line(COLOUR_NONE, "%s With the kubeconfig of the cluster %s:", remedy->advice, explanation->cluster);
    else
        print_line(COLOUR_NONE, "%s", remedy->advice);
    bool runs_here = remedy->command && remedy->place == PLACE_MANAGEMENT_CLUSTER;
    AUTO(free) char *command = runs_here ? cli_adapt_command(cli, remedy->command) : xstrdup(remedy->command);
    if (command)
        print_line(COLOUR_BOLD, "  %s", command);
}

static void print_stuck_machines(const Explanation *explanation) {
    size_t count = explanation->stuck_machines.count;
    if (count < 2)
        return;
    AUTO(table_clear) Table table = {.indent = 2};
    table_add_heading(&table, "MACHINE", "STOPS AT", "REASON");
    for (size_t i = 0; i < count && i < MAX_MACHINES_SHOWN; i++) {
        const StuckMachine *machine = &explanation->stuck_machines.items[i];
        table_add_row(&table, machine->name, machine->checkpoint, machine->reason);
    }
    putchar('\n');
    table_print(&table);
    if (count > MAX_MACHINES_SHOWN)
        print_line(COLOUR_DIM, "  and %zu more, which --json lists", count - MAX_MACHINES_SHOWN);
}

static void print_obstacle(const Finding *obstacle, Timestamp now) {
    putchar('\n');
    print_text(marks[obstacle->state].colour, "%s at %s", obstacle->state == FINDING_BROKEN ? "Stuck" : "Waiting",
               obstacle->name);
    int64_t seconds = now.seconds - obstacle->since.seconds;
    AUTO(free) char *age = obstacle->since.seconds && seconds > 0 ? clock_format_duration(seconds) : NULL;
    print_line(COLOUR_NONE, "%s%s.", age ? " for " : "", age ?: "");
}

void explanation_view_print(const Cli *cli, const Explanation *explanation, Timestamp now) {
    print_text(COLOUR_BOLD, "%s", explanation->subject);
    print_line(COLOUR_NONE, " in the namespace %s%s%s", explanation->namespace, explanation->phase ? " is " : "",
               explanation->phase ?: "");
    putchar('\n');
    FOR_EACH(finding, &explanation->findings)
        explanation_view_print_finding(finding);
    print_stuck_machines(explanation);

    const Finding *obstacle = explanation_obstacle(explanation);
    if (obstacle) {
        print_obstacle(obstacle, now);
        explanation_view_print_remedy(cli, explanation, obstacle);
        return;
    }
    putchar('\n');
    print_line(COLOUR_GREEN, "Nothing is stuck.");
    FOR_EACH(finding, &explanation->findings)
        explanation_view_print_remedy(cli, explanation, finding);
}
