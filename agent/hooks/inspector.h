/* Runs the inspect hooks, one after another, and keeps what each last found. That is also stored, so that a restart
 * does not make a faulty host look well until its hooks have run. */
#pragma once

#include "agent/hooks/hook.h"

typedef struct HookReport {
    char *path;
    HookFindings findings; /* a hook that failed has one Unknown check, and its earlier components */
} HookReport;
typedef LIST_OF(HookReport) HookReportList;

typedef struct InspectorOptions {
    const char *hooks_dir; /* NULL for the usual two */
    const char *state_dir; /* NULL to store nothing */
    /* Completes the request for the next hook, whose path and stage are set, and returns the inventory for it. */
    json_t *(*prepare)(HookRequest *request, void *userdata);
    void (*changed)(void *userdata);
    void *userdata;
    const StringMap *profile_hooks; /* borrowed, and read at each round; may be NULL */
} InspectorOptions;

typedef struct Inspector Inspector;

Inspector *inspector_new(const Executor *executor, const InspectorOptions *options);
void inspector_free(Inspector *inspector);

/* Starts a round from the loop; during a round, another follows it. */
void inspector_start(Inspector *inspector);
bool inspector_is_busy(const Inspector *inspector);
/* In the hooks' order. */
const HookReportList *inspector_reports(const Inspector *inspector);
