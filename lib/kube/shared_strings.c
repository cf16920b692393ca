#include "lib/kube/shared_strings.h"

#include "lib/base/map.h"

/* Each key is the shared copy, and its value counts the users. */
static Map pool;

static void share(char **string) {
    MapEntry *entry = map_find_or_add(&pool, *string);
    entry->count++;
    string_take(string, entry->key);
}

static void release(char **string) {
    MapEntry *entry = map_find_or_add(&pool, TAKE(*string));
    if (--entry->count == 0)
        map_remove(&pool, entry->key);
}

/* No two objects have the same UID or version, and these would take a quarter of the pool's slots. */
static void visit_sharable(const Schema *schema, ObjectMeta *object, void (*visit)(char **string)) {
    char *uid = TAKE(object->uid), *version = TAKE(object->resource_version);
    schema_visit_strings(schema, object, visit);
    object->uid = uid;
    object->resource_version = version;
}

void shared_strings_adopt(const Schema *schema, ObjectMeta *object) {
    visit_sharable(schema, object, share);
}

void shared_strings_free_object(const Schema *schema, ObjectMeta *object) {
    if (object)
        visit_sharable(schema, object, release);
    schema_free(schema, object);
}
