#include "lib/kube/packed.h"

#include <string.h>
#include <sys/param.h>

#include "lib/base/map.h"

typedef enum Purpose {
    TO_MEASURE,
    TO_COPY,
    TO_RELEASE,
} Purpose;

typedef struct Packer {
    Purpose purpose;
    char *block;
    size_t used;
} Packer;

/* Each key is the shared copy, and its value counts the users. */
static Map pool;

/* Returns where the part is from now on. */
static void *place(Packer *packer, void *part, size_t size, size_t alignment) {
    size_t start = roundup(packer->used, alignment);
    packer->used = start + size;
    if (size == 0)
        return NULL;
    return packer->purpose == TO_COPY ? memcpy(packer->block + start, part, size) : part;
}

static void share(const Packer *packer, char **string) {
    if (!*string || packer->purpose == TO_MEASURE)
        return;
    MapEntry *entry = map_find_or_add(&pool, *string);
    *string = entry->key;
    if (packer->purpose == TO_COPY)
        entry->count++;
    else if (--entry->count == 0)
        map_remove(&pool, entry->key);
}

static AnyList place_list(Packer *packer, AnyList *list, size_t item_size) {
    char *items = place(packer, list->items, list->count * item_size, sizeof(int64_t));
    if (packer->purpose == TO_COPY)
        list->items = items;
    return *list;
}

static void walk(Packer *packer, const Schema *schema, void *object);

static void *walk_part(Packer *packer, const Schema *schema, void *part) {
    part = place(packer, part, schema->size, sizeof(int64_t));
    walk(packer, schema, part);
    return part;
}

static void walk(Packer *packer, const Schema *schema, void *object) {
    FOR_EACH(field, schema) {
        void *member = (char *)object + field->offset;
        char **string = member;
        if (field->type == FIELD_TYPE_STRING && field->unique && *string) {
            *string = place(packer, *string, strlen(*string) + 1, 1);
        } else if (field->type == FIELD_TYPE_STRING) {
            share(packer, string);
        } else if (field->type == FIELD_TYPE_STRING_LIST) {
            place_list(packer, member, sizeof(char *));
            FOR_EACH(item, (StringList *)member)
                share(packer, item);
        } else if (field->type == FIELD_TYPE_STRING_MAP) {
            place_list(packer, member, sizeof(StringPair));
            FOR_EACH(pair, (StringMap *)member) {
                share(packer, &pair->key);
                share(packer, &pair->value);
            }
        } else if (field->type == FIELD_TYPE_JSON && packer->purpose == TO_COPY) {
            json_incref(*(json_t **)member);
        } else if (field->type == FIELD_TYPE_JSON && packer->purpose == TO_RELEASE) {
            json_decref(*(json_t **)member);
        } else if (field->type == FIELD_TYPE_STRUCT) {
            walk(packer, field->schema, member);
        } else if (field->type == FIELD_TYPE_POINTER && *(void **)member) {
            *(void **)member = walk_part(packer, field->schema, *(void **)member);
        } else if (field->type == FIELD_TYPE_LIST) {
            const AnyList list = place_list(packer, member, field->schema->size);
            for (size_t i = 0; i < list.count; i++)
                walk(packer, field->schema, list.items + i * field->schema->size);
        }
    }
}

void *packed_copy(const Schema *schema, void *object) {
    Packer measure = {TO_MEASURE};
    walk_part(&measure, schema, object);
    Packer copy = {TO_COPY, xcalloc(1, measure.used)};
    walk_part(&copy, schema, object);
    return copy.block;
}

void packed_free(const Schema *schema, void *packed) {
    if (packed)
        walk(&(Packer){TO_RELEASE}, schema, packed);
    free(packed);
}
