#include "cli/checks_view.h"

#include "cli/common/output.h"

void checks_view_print(const CheckList *checks) {
    AUTO(table_clear) Table table = {0};
    FOR_EACH(check, checks) {
        table_start_row(&table);
        table_add_cell(&table, check->ignored ? COLOUR_DIM : colour_of_check(check->result), "%s",
                       check_result_names[check->result]);
        table_add_cell(&table, COLOUR_NONE, "%s", check->name ?: "");
        table_add_cell(&table, COLOUR_NONE, "%s%s", check->message ?: "", check->ignored ? " (ignored)" : "");
        if (check->remedy && check->result != CHECK_PASS && !check->ignored)
            table_add_row(&table, NULL, NULL, check->remedy);
    }
    table_print(&table);
}
