/* Standard output. Text that came from a host or a cluster is cleaned here, so that it cannot steer a terminal. */
#pragma once

#include "lib/api/report.h"

#define NOTHING "-"

typedef enum Colour {
    COLOUR_NONE,
    COLOUR_BOLD,
    COLOUR_DIM,
    COLOUR_GREEN,
    COLOUR_YELLOW,
    COLOUR_RED,
} Colour;

/* Colour is used only on a terminal, and never with NO_COLOR. */
Colour colour_of_check(CheckResult result);

/* A part of a line, and a part with the line's end. Newlines in the text become blanks. */
void print_text(Colour colour, const char *format, ...) PRINTF(2, 3);
void print_line(Colour colour, const char *format, ...) PRINTF(2, 3);
void print_json(const json_t *document);
void print_json_line(const json_t *document);
/* An object as one YAML document, for kubectl. */
void print_yaml(json_t *object);

/* "45s" or "3h", and "-" if `since` is not set; allocated. */
char *format_age(Timestamp since);
/* "s", or "" for one. */
const char *plural(int64_t count);

typedef struct TableCell {
    char *text;
    Colour colour;
} TableCell;
typedef LIST_OF(TableCell) TableRow;

/* Aligned columns. Starts as {0}, or with an indent. The last cell of a row widens no column. */
typedef struct Table {
    int indent;
    LIST_OF(TableRow) rows;
    LIST_OF(int) widths;
} Table;

/* Each starts a row: with these cells, of which NULL is an empty one; with these in bold; or with none yet. */
#define table_add_row(table, ...) table_add_cells(table, COLOUR_NONE, TABLE_TEXTS(__VA_ARGS__))
#define table_add_heading(table, ...) table_add_cells(table, COLOUR_BOLD, TABLE_TEXTS(__VA_ARGS__))
void table_start_row(Table *table);
/* These add to the latest row. The first shows an empty text as NOTHING. */
void table_add_text(Table *table, const char *text);
void table_add_cell(Table *table, Colour colour, const char *format, ...) PRINTF(3, 4);

void table_print(Table *table);
/* Prints the rows and drops them. Later rows line up with these, unless they need more room. */
void table_flush(Table *table);
void table_clear(Table *table);
DEFINE_AUTO_CLEAR(Table, table_clear)

#define TABLE_TEXTS(...) (const char *[]){__VA_ARGS__}, ARRAY_SIZE(((const char *[]){__VA_ARGS__}))
void table_add_cells(Table *table, Colour colour, const char *const *texts, size_t count);
