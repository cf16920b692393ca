#include "lib/kube/body.h"

#include "lib/kube/shapes.h"

void kube_body_init(KubeBody *body, KubeBodyType type, const Schema *schema, KubeBodyItem on_item, void *userdata) {
    const KubeShapes *shapes = kube_shapes_of(schema);
    const Shape *shape = type == KUBE_BODY_OBJECT ? shapes->object
                         : type == KUBE_BODY_LIST ? shapes->list
                                                  : shapes->event;
    *body = (KubeBody){type, {shape}, on_item, userdata};
}

static const char *on_sifted(const Sifted *sifted, void *userdata) {
    KubeBody *body = userdata;
    json_auto_t *json = NULL;
    if (body->document || json_parse(sifted->text, sifted->size, &json, NULL) < 0)
        return "not valid JSON";
    if (sifted->cut_field)
        json_object_set_new(body->type == KUBE_BODY_EVENTS ? json_object_get(json, "object") : json, KUBE_CUT_FIELD_KEY,
                            json_string(sifted->cut_field));
    if (sifted->is_entry || body->type == KUBE_BODY_EVENTS)
        body->was_stopped = !body->on_item(json, body->userdata);
    else
        body->document = TAKE(json);
    return body->was_stopped ? "not wanted" : NULL;
}

bool kube_body_feed(KubeBody *body, const char *data, size_t size) {
    sieve_feed(&body->sieve, data, size, on_sifted, body);
    /* A watch is mostly idle, and must not keep the room of its largest event. */
    if (!sieve_is_inside_document(&body->sieve))
        buffer_clear(&body->sieve.kept);
    return !body->sieve.problem;
}

const char *kube_body_problem(const KubeBody *body) {
    if (body->was_stopped)
        return NULL;
    bool is_whole = body->document || body->type == KUBE_BODY_EVENTS;
    return body->sieve.problem ?: is_whole ? NULL : "not valid JSON";
}

void kube_body_clear(KubeBody *body) {
    sieve_clear(&body->sieve);
    json_decref(TAKE(*body).document);
}
