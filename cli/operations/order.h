/* What the commands that make a FerruleOperation share. */
#pragma once

#include "cli/operations/targets.h"
#include "lib/api/operation.h"

/* clang-format off */
#define ORDER_FLAGS \
    TARGET_FLAGS, \
    {"max-unavailable", 0, "N", "work on this many hosts at once (default: 1)"}, \
    {"max-failures", 0, "N", "start no further host once more than this many have failed (default: 0)"}, \
    {"timeout", 0, "DURATION", "the limit for each drain, and again for the work (default: 1h)"}, \
    {"no-drain", 0, NULL, "do not cordon and drain the hosts' Nodes"}, \
    ORDER_WAIT_FLAGS
#define ORDER_WAIT_FLAGS \
    {"no-wait", 0, NULL, "return once the FerruleOperation is made"}, \
    {"dry-run", 0, NULL, "only print the FerruleOperation"}
/* clang-format on */

typedef struct Order Order;
struct Order {
    Cli *cli;
    OperationSpec spec; /* the command sets its kind of work */
    /* The last chance to refuse; may be NULL. The operation is then for just the hosts that this has seen. */
    int (*confirm)(const Order *order, Error *error);
    const Buffer *kubeconfig; /* for a redirect */

    Targets targets;
    char *name;
};

/* All that such a command does: reads ORDER_FLAGS and the hosts, makes the operation, and follows it. */
MUST_USE int order_run(Order *order, Error *error);
/* Only makes the operation, for the order's targets and under a new name. */
MUST_USE int order_submit(Order *order, Error *error);
/* Deletes it, if it was made. */
void order_withdraw(const Order *order);

/* For `confirm`. The second asks on the terminal, and fails with `if_declined` unless the answer is yes. */
MUST_USE int order_needs_free_hosts(const Order *order, Error *error);
MUST_USE int order_ask(const char *question, const char *if_declined, Error *error);

/* Whether `text` is up to `max_length` letters, digits and `others`, and starts with a letter or a digit. */
bool order_is_plain_word(const char *text, const char *others, size_t max_length);

void order_clear(Order *order);
DEFINE_AUTO_CLEAR(Order, order_clear)
