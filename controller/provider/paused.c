#include "controller/provider/paused.h"

void paused_set_condition(ConditionList *conditions, const Cluster *cluster, const ObjectMeta *object) {
    const Condition *stale = conditions_find(conditions, CAPI_CONDITION_PAUSED);
    if (stale) {
        size_t position = (size_t)(stale - conditions->items);
        condition_clear(&conditions->items[position]);
        LIST_DELETE(conditions, position);
    }
    if (!cluster_pauses(cluster, object))
        conditions_add(conditions, CAPI_CONDITION_PAUSED, CONDITION_FALSE, REASON_NotPaused, "%s", "");
    else if (cluster && cluster->spec.paused)
        conditions_add(conditions, CAPI_CONDITION_PAUSED, CONDITION_TRUE, REASON_Paused,
                       "Nothing is done, deletion included, while Cluster %s has spec.paused.", cluster->meta.name);
    else
        conditions_add(conditions, CAPI_CONDITION_PAUSED, CONDITION_TRUE, REASON_Paused,
                       "Nothing is done, deletion included, while this has the annotation " ANNOTATION_PAUSED ".");
}
