/* The prose of lib/api/reasons.def, and the commands that several of its rows share. */
#pragma once

#include "cli/explain/explanation.h"
#include "lib/api/reason.h"

/* Each is one table of docs/troubleshooting.md, which says whose reasons these are. */
typedef enum ReasonSection {
    SECTION_NONE,
    SECTION_HEALTH,
    SECTION_CONNECTION,
    SECTION_DENIAL,
    SECTION_LINK,
    SECTION_ASSIGNMENT,
    SECTION_WORK,
    SECTION_OPERATION,
    SECTION_PROFILE,
    SECTION_MACHINE,
    SECTION_PROVIDER,
    SECTION_REMEDIATION,
    SECTION_EXPLAIN,
    SECTION_CLUSTER,
} ReasonSection;

typedef struct Advice {
    const char *text; /* Markdown; NULL if there is nothing to do */
    /* With placeholders such as {host}, which names_of() in remedy.c lists. If it is NULL, explain adds the general
     * advice of its checkpoint; NO_COMMAND says that the text is all. */
    const char *command;
    RemedyPlace place;
} Advice;

typedef struct ReasonRow {
    ReasonSection section;
    const char *section_name;
    const Reason *reasons; /* ends with REASON_NONE */
    const char *meaning;
    Advice advice;
} ReasonRow;
/* Ends with {0}. */
extern const ReasonRow reason_rows[];

/* NULL if the section has no advice for that reason. */
const Advice *advice_find(ReasonSection section, Reason reason);
/* The length of the placeholder that `text` starts with, or 0. A placeholder is letters in braces, which no JSON is. */
size_t advice_placeholder_length(const char *text);

#define NO_COMMAND ""
#define AGENT_STATUS "ferrulectl status", PLACE_HOST
#define KUBELET_LOG "ferrulectl -n {namespace} logs {host} -u kubelet"
#define DESCRIBE_NODE "kubectl describe node {node}", PLACE_WORKLOAD_CLUSTER
#define DELETE_NODE "kubectl delete node {node}", PLACE_WORKLOAD_CLUSTER
#define CONTROLLER_LOG "kubectl -n {controller} logs deployment/ferrule-controller"
#define DESCRIBE_CONTROLLER "kubectl -n {controller} describe deployment ferrule-controller"
#define DESCRIBE_MACHINE "kubectl -n {namespace} describe machine {machine}"
#define DELETE_MACHINE "kubectl -n {namespace} delete machine {machine}"
#define LIST_HOSTS "ferrulectl -n {namespace} hosts -o wide"
#define WAIT_FOR_HOST "ferrulectl -n {namespace} wait host/{host}"
#define RELEASE_HOST "ferrulectl -n {namespace} release {host}"
#define FORCE_RELEASE "ferrulectl -n {namespace} release --force {host}"
#define ROLLING_UPDATE(limits) \
    "'{\"spec\":{\"rollout\":{\"strategy\":{\"type\":\"RollingUpdate\",\"rollingUpdate\":{" limits "}}}}}'"

#define REPLACE_MACHINE "Replace the Machine. If a MachineSet or a control plane owns it, deleting it is enough."
