#include <stdio.h>

#include "cli/commands.h"
#include "cli/common/subject.h"
#include "cli/operations/view.h"
#include "lib/base/text.h"

typedef LIST_OF(Operation) OperationList;

static void operation_list_clear(OperationList *list) {
    schema_clear_list(&operation_schema, list);
}
DEFINE_AUTO_CLEAR(OperationList, operation_list_clear)

static int oldest_first(const void *a, const void *b) {
    const ObjectMeta *left = a, *right = b;
    if (left->created.seconds != right->created.seconds)
        return left->created.seconds < right->created.seconds ? -1 : 1;
    return strcmp(left->name, right->name);
}

static int read_operations(const Cli *cli, const KubeScope *scope, OperationList *ret, Error *error) {
    json_auto_t *objects = NULL;
    int r = kube_list(cli->client, scope, &objects, error);
    if (r == -ENOENT)
        return cli_missing_kind(scope->kind, error);
    for (size_t i = 0; r >= 0 && i < json_array_size(objects); i++)
        r = schema_decode(&operation_schema, json_array_get(objects, i), LIST_APPEND(ret), error);
    if (r >= 0)
        LIST_SORT(ret, oldest_first);
    return r;
}

static void print_list(const Cli *cli, const OperationList *operations, const char *namespace) {
    if (cli->json) {
        json_t *items = json_array();
        FOR_EACH(operation, operations)
            json_array_append_new(items, operation_view_encode(operation));
        json_auto_t *document = json_pack("{s:o}", "items", items);
        print_json(document);
    } else if (operations->count == 0) {
        fprintf(stderr, "No operations found in %s%s.\n", namespace ? "the namespace " : "any namespace",
                namespace ?: "");
    } else {
        AUTO(table_clear) Table table = {0};
        operation_view_add_heading(&table, !namespace);
        FOR_EACH(operation, operations)
            operation_view_add_row(&table, !namespace, operation);
        table_print(&table);
    }
}

static void print_one(const Cli *cli, const Operation *operation) {
    json_auto_t *document = cli->json ? operation_view_encode(operation) : NULL;
    document ? print_json(document) : operation_view_print(operation);
}

static int read_name(const Cli *cli, const char **ret, Error *error) {
    const char *argument = cli->line.arguments.items[0];
    Subject subject;
    if (subject_parse(&argument, 1, &subject, error) < 0)
        return -USAGE_ERRNO;
    if (strchr(argument, '/') && subject.type != SUBJECT_OPERATION)
        return usage_error(error, "\"%s\" is not an operation", argument);
    if (command_line_has(&cli->line, "all-namespaces"))
        return usage_error(error, "a name does not go with --all-namespaces");
    *ret = subject.name;
    return 0;
}

static int run(Cli *cli, Error *error) {
    KubeScope scope = {&operation_kind};
    int r = cli->line.arguments.count > 0 ? read_name(cli, &scope.name, error) : 0;
    r = r ?: cli_connect(cli, error);
    if (r < 0)
        return r;
    scope.namespace = command_line_has(&cli->line, "all-namespaces") ? NULL : cli_namespace(cli);
    AUTO(operation_list_clear) OperationList operations = {0};
    r = read_operations(cli, &scope, &operations, error);
    if (r < 0)
        return r;
    if (scope.name && operations.count == 0)
        return error_set(error, ENOENT, "there is no operation %s in the namespace %s", scope.name, scope.namespace);
    scope.name ? print_one(cli, operations.items) : print_list(cli, &operations, scope.namespace);
    return 0;
}

const Command operations_command = {
    .name = "operations",
    .usage = "[OPERATION]",
    .section = COMMAND_FOR_WORK,
    .summary = "List the operations, or show one's progress on each host",
    .flags =
        (const Flag[]){
            {"all-namespaces", 'A', NULL, "the operations of every namespace"},
            {0},
        },
    .max_arguments = 1,
    .run = run,
};
