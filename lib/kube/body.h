/* Reads what an API server sends, as it comes. Only what somebody reads becomes JSON values. */
#pragma once

#include "lib/base/sieve.h"
#include "lib/kube/meta.h"

/* Added to an object that has lost entries to the limits, with the key of the field. */
#define KUBE_CUT_FIELD_KEY "ferruleCutField"

typedef enum KubeBodyType {
    KUBE_BODY_OBJECT,
    KUBE_BODY_LIST,   /* its items are handed over */
    KUBE_BODY_EVENTS, /* of a watch; each is handed over */
} KubeBodyType;

/* `item` is borrowed. Returns whether to read on. */
typedef bool (*KubeBodyItem)(json_t *item, void *userdata);

typedef struct KubeBody {
    KubeBodyType type;
    Sieve sieve;
    KubeBodyItem on_item;
    void *userdata;
    json_t *document; /* once an object or a list has ended; a list has no items */
    bool was_stopped; /* by `on_item` */
} KubeBody;

/* Keeps the fields that `schema` names, and those of a Status; without one, all but the managed fields. */
void kube_body_init(KubeBody *body, KubeBodyType type, const Schema *schema, KubeBodyItem on_item, void *userdata);
/* Returns whether more is wanted. */
bool kube_body_feed(KubeBody *body, const char *data, size_t size);
/* For when no more will come: NULL, or a text that completes "the answer is ...". */
const char *kube_body_problem(const KubeBody *body);
void kube_body_clear(KubeBody *body);
DEFINE_AUTO_CLEAR(KubeBody, kube_body_clear)
