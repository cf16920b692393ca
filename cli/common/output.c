#include "cli/common/output.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/text.h"

#define MAX_TEXT_BYTES 8192
#define COLUMN_GAP 2
#define ESCAPE_LENGTH strlen("\\uFFFF")

static bool output_is_terminal(void) {
    return isatty(STDOUT_FILENO) && !streq(getenv("TERM"), "dumb");
}

Colour colour_of_check(CheckResult result) {
    static const Colour colours[] = {[CHECK_UNKNOWN] = COLOUR_DIM,
                                     [CHECK_PASS] = COLOUR_GREEN,
                                     [CHECK_WARN] = COLOUR_YELLOW,
                                     [CHECK_FAIL] = COLOUR_RED};
    return colours[result];
}

static void put(Colour colour, const char *clean_text) {
    static const int codes[] = {
        [COLOUR_BOLD] = 1, [COLOUR_DIM] = 2, [COLOUR_GREEN] = 32, [COLOUR_YELLOW] = 33, [COLOUR_RED] = 31};
    if (colour != COLOUR_NONE && text_is_empty(getenv("NO_COLOR")) && output_is_terminal())
        printf("\033[%dm%s\033[0m", codes[colour], clean_text);
    else
        fputs(clean_text, stdout);
}

PRINTF(1, 0) static char *format_clean(const char *format, va_list arguments) {
    AUTO(free) char *text = xvasprintf(format, arguments);
    return text_clean_line(text, MAX_TEXT_BYTES);
}

void print_text(Colour colour, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = format_clean(format, arguments);
    va_end(arguments);
    put(colour, text);
}

void print_line(Colour colour, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = format_clean(format, arguments);
    va_end(arguments);
    put(colour, text);
    putchar('\n');
}

static void dump_json(const json_t *document, size_t layout) {
    /* JSON escapes the ASCII controls by itself, but not their 8-bit forms, which a terminal obeys too. */
    json_dumpf(document, stdout, layout | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    putchar('\n');
}

void print_json(const json_t *document) {
    dump_json(document, JSON_INDENT(2));
}

void print_json_line(const json_t *document) {
    dump_json(document, JSON_COMPACT);
}

/* Unquoted, YAML reads words such as "on" and "n" as booleans, and others as numbers. */
static bool is_plain_key(const char *key) {
    AUTO(string_list_clear) StringList special = string_list_split("y n yes no on off true false null", " ");
    AUTO(free) char *lower = text_lower(xstrdup(key));
    return islower((unsigned char)lower[0]) && !lower[strspn(lower, "abcdefghijklmnopqrstuvwxyz0123456789-_./")] &&
           !string_list_contains(&special, lower);
}

/* The code of the JSON escape that `text` starts with, or 0. */
static unsigned read_escape(const char *text) {
    AUTO(free) char *digits = text_after_prefix(text, "\\u") ? xstrndup(text + 2, ESCAPE_LENGTH - 2) : NULL;
    int64_t code;
    return digits && text_parse_int(digits, 16, &code) ? (unsigned)code : 0;
}

/* As JSON spells it, which YAML reads too; but YAML has no surrogate pairs, and wants DEL escaped. */
static void print_flow_value(const json_t *value) {
    AUTO(free) char *text = must_allocate(json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    for (const char *c = text; *c; c++) {
        unsigned high = read_escape(c);
        if ((high & 0xfc00) == 0xd800) {
            printf("\\U%08X", 0x10000 + ((high & 0x3ff) << 10 | (read_escape(c + ESCAPE_LENGTH) & 0x3ff)));
            c += 2 * ESCAPE_LENGTH - 1;
        } else if (*c == '\\') {
            printf("\\%c", *++c);
        } else {
            *c == '\x7f' ? fputs("\\x7f", stdout) : putchar(*c);
        }
    }
    putchar('\n');
}

static void print_mapping(json_t *mapping, int indent) {
    const char *key;
    json_t *value;
    json_object_foreach(mapping, key, value) {
        json_auto_t *name = json_string(key);
        AUTO(free) char *shown = is_plain_key(key) ? xstrdup(key) : json_to_text(name);
        bool nests = json_object_size(value) > 0;
        printf("%*s%s:%c", indent, "", shown, nests ? '\n' : ' ');
        nests ? print_mapping(value, indent + 2) : print_flow_value(value);
    }
}

void print_yaml(json_t *object) {
    puts("---");
    print_mapping(object, 0);
}

char *format_age(Timestamp since) {
    return since.seconds ? clock_format_duration(MAX(timestamp_now().seconds - since.seconds, 0)) : xstrdup(NOTHING);
}

const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void table_start_row(Table *table) {
    *LIST_APPEND(&table->rows) = (TableRow){0};
}

void table_add_cell(Table *table, Colour colour, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *LIST_APPEND(&table->rows.items[table->rows.count - 1]) = (TableCell){format_clean(format, arguments), colour};
    va_end(arguments);
}

void table_add_text(Table *table, const char *text) {
    table_add_cell(table, COLOUR_NONE, "%s", text_is_empty(text) ? NOTHING : text);
}

void table_add_cells(Table *table, Colour colour, const char *const *texts, size_t count) {
    table_start_row(table);
    for (size_t i = 0; i < count; i++)
        table_add_cell(table, colour, "%s", texts[i] ?: "");
}

static int count_characters(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

void table_print(Table *table) {
    FOR_EACH(row, &table->rows)
        while (table->widths.count < row->count)
            *LIST_APPEND(&table->widths) = 0;
    int *widths = table->widths.items;
    FOR_EACH(row, &table->rows) {
        for (size_t i = 0; i + 1 < row->count; i++) {
            int width = count_characters(row->items[i].text);
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }

    FOR_EACH(row, &table->rows) {
        int blanks = table->indent;
        for (size_t i = 0; i < row->count; i++) {
            const TableCell *cell = &row->items[i];
            if (cell->text[0]) {
                printf("%*s", blanks, "");
                put(cell->colour, cell->text);
                blanks = 0;
            }
            blanks += widths[i] - count_characters(cell->text) + COLUMN_GAP;
        }
        putchar('\n');
    }
}

static void drop_rows(Table *table) {
    FOR_EACH(row, &table->rows) {
        FOR_EACH(cell, row)
            free(cell->text);
        free(row->items);
    }
    free(TAKE(table->rows).items);
}

void table_flush(Table *table) {
    table_print(table);
    drop_rows(table);
}

void table_clear(Table *table) {
    drop_rows(table);
    free(TAKE(table->widths).items);
}
