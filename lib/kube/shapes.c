#include "lib/kube/shapes.h"

#include "lib/base/text.h"

/* Where all is kept, a field is as large as a report's inventory. */
#define MAX_SECTION_VALUES 100000

static Shape field = {.others = &field, .max_values = KUBE_MAX_FIELD_VALUES};
static Shape large_field = {.others = &field, .max_values = MAX_SECTION_VALUES};

/* The place for the shape of the member at a dotted path. Makes the objects on the way. */
static Shape **place_of(Shape *shape, const char *path) {
    size_t length = strcspn(path, ".");
    ShapeMember *found = NULL;
    FOR_EACH(member, &shape->members)
        if (strlen(member->key) == length && strncmp(member->key, path, length) == 0)
            found = member;
    if (!found)
        *(found = LIST_APPEND(&shape->members)) = (ShapeMember){xstrndup(path, length)};
    if (!path[length])
        return &found->shape;
    found->shape = found->shape ?: NEW(Shape);
    return place_of(found->shape, path + length + 1);
}

static void add_fields(Shape *shape, const Schema *schema) {
    FOR_EACH(each, schema) {
        Shape **place = place_of(shape, each->name);
        if (!each->schema) {
            *place = &field;
            continue;
        }
        *place = *place ?: NEW(Shape);
        (*place)->max_values = each->type == FIELD_TYPE_LIST ? KUBE_MAX_FIELD_VALUES : 0;
        add_fields(*place, each->schema);
    }
}

static Shape *new_object_shape(const Schema *schema) {
    static const char *const always[] = {
        "kind", "code", "message", "metadata.name", "metadata.namespace", "metadata.resourceVersion",
    };
    Shape *object = NEW(Shape);
    if (!schema) {
        object->others = NEW(Shape);
        object->others->others = &large_field;
        place_of(object->others, "managedFields");
        return object;
    }
    add_fields(object, schema);
    FOR_EACH_IN_ARRAY(path, always)
        *place_of(object, *path) = &field;
    return object;
}

static KubeShapes *new_shapes(const Schema *schema) {
    KubeShapes *shapes = NEW(KubeShapes);
    *shapes = (KubeShapes){new_object_shape(schema), NEW(Shape), NEW(Shape)};
    Shape *items = NEW(Shape);
    *items = *shapes->object;
    items->streamed = true;
    *place_of(shapes->list, "items") = items;
    *place_of(shapes->list, "metadata.resourceVersion") = &field;
    *place_of(shapes->list, "metadata.continue") = &field;
    *place_of(shapes->event, "type") = &field;
    *place_of(shapes->event, "object") = shapes->object;
    return shapes;
}

const KubeShapes *kube_shapes_of(const Schema *schema) {
    static LIST_OF(struct {
        const Schema *schema;
        KubeShapes *shapes;
    }) known;
    FOR_EACH(each, &known)
        if (each->schema == schema)
            return each->shapes;
    __auto_type added = LIST_APPEND(&known);
    added->schema = schema;
    return added->shapes = new_shapes(schema);
}
