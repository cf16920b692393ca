/* Copies troubleshooting.md from standard input to standard output, with the table below each marker made anew. */
#include <ctype.h>
#include <stdio.h>

#include "cli/explain/advice.h"
#include "cli/explain/facts.h"
#include "lib/base/text.h"

/* Placeholders become capitals. The page says once that a command needs the namespace. */
static void print_command(const Advice *advice) {
    static const char *const places[] = {
        [PLACE_MANAGEMENT_CLUSTER] = "",
        [PLACE_WORKLOAD_CLUSTER] = "In the Node's cluster: ",
        [PLACE_HOST] = "On the host: ",
    };
    printf(" %s`", places[advice->place]);
    for (const char *rest = advice->command; *rest;) {
        rest = text_after_prefix(rest, "-n {namespace} ") ?: rest;
        size_t length = advice_placeholder_length(rest);
        if (text_after_prefix(rest, "{controller}"))
            fputs(CONTROLLER_NAMESPACE, stdout);
        else if (length == 0)
            putchar(*rest);
        else
            for (size_t i = 1; i < length - 1; i++)
                putchar(toupper(rest[i]));
        rest += length ?: 1;
    }
    putchar('`');
}

static void print_table(const char *section) {
    puts("| Reason | Meaning | What to do |\n|---|---|---|");
    for (const ReasonRow *row = reason_rows; row->section; row++) {
        if (!streq(row->section_name, section))
            continue;
        for (const Reason *reason = row->reasons; *reason; reason++)
            printf("%s `%s`", reason == row->reasons ? "|" : ",", reason_name(*reason));
        printf(" | %s | %s", row->meaning, row->advice.text ?: "Nothing.");
        if (!text_is_empty(row->advice.command))
            print_command(&row->advice);
        puts(" |");
    }
}

int main(void) {
    AUTO(free) char *line = NULL;
    bool in_old_table = false;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        if (in_old_table && line[0] == '|')
            continue;
        fputs(line, stdout);
        char section[32];
        in_old_table = sscanf(line, "<!-- reasons.def: %31s -->", section) == 1;
        if (in_old_table)
            print_table(section);
    }
    return fflush(stdout) != 0 || ferror(stdin);
}
