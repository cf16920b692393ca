/* Inside agent/checks: one function for each row of the table of checks. */
#pragma once

#include "agent/checks/input.h"

/* Gives a check its result. `remedy` may be NULL. */
void check_set(Check *check, CheckResult result, const char *remedy, const char *format, ...) PRINTF(4, 5);
/* The first few of `items`, and how many more there are; allocated. */
char *check_list_some(const StringList *items, const char *separator);
/* Orders versions such as "2.9" and "2.19", as strcmp() does strings. */
int version_compare(const char *a, const char *b);

bool check_is_built_in(const char *name);

void check_settings(const CheckInput *input, Check *check);

void check_hostname(const CheckInput *input, Check *check);
void check_boot(const CheckInput *input, Check *check);
void check_units(const CheckInput *input, Check *check);
void check_network(const CheckInput *input, Check *check);
void check_clock(const CheckInput *input, Check *check);

void check_cpu(const CheckInput *input, Check *check);
void check_memory(const CheckInput *input, Check *check);
void check_disk_space(const CheckInput *input, Check *check);
void check_state_folder(const CheckInput *input, Check *check);
void check_swap(const CheckInput *input, Check *check);
void check_cgroups(const CheckInput *input, Check *check);
void check_kernel(const CheckInput *input, Check *check);
void check_runtime(const CheckInput *input, Check *check);
void check_leftovers(const CheckInput *input, Check *check);

void check_memory_errors(const CheckInput *input, Check *check);
void check_firmware(const CheckInput *input, Check *check);
void check_hardware_drift(const CheckInput *input, Check *check);
