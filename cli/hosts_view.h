/* FerruleHosts, for people and for programs. */
#pragma once

#include "cli/common/near_miss.h"
#include "cli/common/output.h"
#include "lib/api/host.h"
#include "lib/kube/cache.h"

typedef LIST_OF(const Host *) HostList;

typedef struct HostColumns {
    bool namespace;
    bool wide;
    KubeCache *reports; /* with `wide` */
    NearMisses near_misses;
} HostColumns;

void hosts_view_sort(HostList *hosts);
void hosts_view_add_heading(Table *table, HostColumns columns);
void hosts_view_add_row(Table *table, HostColumns columns, const Host *host, bool deleted);
/* Whether the two would give the same row. */
bool hosts_view_look_alike(HostColumns columns, const Host *a, const Host *b);
/* What the column REDIRECT shows of a report, or NULL. The report may be NULL too. */
const char *hosts_view_redirect(const Report *report);

void hosts_view_print_totals(const HostList *hosts);
json_t *hosts_view_encode_totals(const HostList *hosts);
/* The host as the API has it. */
json_t *hosts_view_encode(const Host *host);

/* The top of one host's page: its Node, its machine and its conditions. `redirect` may be NULL. */
void hosts_view_print_status(const Host *host, const RedirectStatus *redirect);
