#include "controller/provider/machine_view.h"

#include "controller/provider/group.h"
#include "lib/base/text.h"

const Assignment *view_held_assignment(const FerruleMachineView *view) {
    const Assignment *assignment = view->recorded.host ? view->recorded.host->spec.assignment : NULL;
    /* The name too, because a copy of a FerruleMachine has the annotation of the original. */
    bool ours = assignment && streq(assignment->id, ferrule_machine_recorded_id(view->self)) &&
                streq(assignment->machine, view->self->meta.name);
    return ours ? assignment : NULL;
}

const char *view_endpoint(const FerruleMachineView *view) {
    return (view->cluster ? view->cluster->spec.endpoint.host : NULL)
               ?: (view->ferrule_cluster ? view->ferrule_cluster->spec.endpoint.host : NULL);
}

bool view_is_control_plane(const FerruleMachineView *view) {
    return meta_label(&view->self->meta, LABEL_CONTROL_PLANE) || (view->owner && machine_is_control_plane(view->owner));
}

bool view_reuses_host(const FerruleMachineView *view) {
    const FerruleMachineSpec *spec = &view->self->spec;
    if (spec->reuse_host.known)
        return spec->reuse_host.value;
    if (machine_is_alone_in_group(view->owner))
        return false;
    FOR_EACH(disk, &spec->disks)
        if (!disk_release_destroys(disk->on_release))
            return true;
    return view_is_control_plane(view);
}
