/* Carries out one plan, step by step. */
#pragma once

#include "controller/runtime/manager.h"
#include "controller/runtime/plan.h"

typedef struct PlanExecution PlanExecution;

typedef enum PlanExecutionEvent {
    EXECUTION_LEFT_FOR_WORKLOAD, /* it now waits for a workload cluster, which may be slow or down */
    EXECUTION_BACK_FROM_WORKLOAD,
    EXECUTION_SUCCEEDED,
    EXECUTION_OUTDATED, /* the plan was made from a cache that was behind */
    EXECUTION_FAILED,
} PlanExecutionEvent;

/* After one of the last three, the listener frees the execution. */
typedef void (*PlanExecutionListener)(PlanExecutionEvent event, void *userdata);

/* Takes the plan, and starts from the loop. Failures are added to `failures`. `subject` is borrowed, and is
 * unique among running executions. */
PlanExecution *plan_execution_new(Manager *manager, const char *subject, Plan *plan, PlanFailures *failures,
                                  PlanExecutionListener listener, void *userdata);
void plan_execution_free(PlanExecution *execution);
