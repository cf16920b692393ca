/* What a host, machine, cluster or operation must pass on its way. Each checkpoint is judged from what the controllers
 * wrote, and may take for granted that those before it are passed. */
#pragma once

#include "cli/explain/explanation.h"
#include "cli/explain/facts.h"

typedef struct Checkpoint {
    const char *name;
    void (*judge)(Finding *finding, const Related *related);
    bool (*applies)(const Related *related); /* else it is left out; NULL for always */
} Checkpoint;

extern const Checkpoint controller_checkpoint;

extern const Checkpoint cluster_checkpoint;
extern const Checkpoint rollout_checkpoint;
extern const Checkpoint machine_checkpoint;
extern const Checkpoint bootstrap_data_checkpoint;
extern const Checkpoint host_choice_checkpoint;
extern const Checkpoint provider_id_checkpoint;
extern const Checkpoint node_ref_checkpoint;
extern const Checkpoint update_checkpoint;
extern const Checkpoint readiness_checkpoint;
extern const Checkpoint deletion_checkpoint;

extern const Checkpoint maintenance_checkpoint;
extern const Checkpoint duplicate_checkpoint;
extern const Checkpoint enrollment_checkpoint;
extern const Checkpoint heartbeat_checkpoint;
extern const Checkpoint checks_checkpoint;
extern const Checkpoint profiles_checkpoint;
extern const Checkpoint assignment_checkpoint;
extern const Checkpoint bootstrap_checkpoint;
extern const Checkpoint node_checkpoint;
extern const Checkpoint release_checkpoint;

extern const Checkpoint operation_checkpoint;
extern const Checkpoint progress_checkpoint;
extern const Checkpoint host_operation_checkpoint;
extern const Checkpoint drain_checkpoint;
extern const Checkpoint redirect_checkpoint;
