#include "lib/kube/cache_index.h"

char *label_index_value(const char *namespace, const StringPair *label) {
    return xasprintf("%s/%s=%s", namespace ?: "", label->key, label->value);
}

static StringList index_values(const Index *index, const ObjectMeta *object) {
    StringList values = {0};
    char *value = index->function ? index->function(object) : NULL;
    if (value)
        string_list_take(&values, value);
    if (!index->function)
        FOR_EACH(label, &object->labels)
            string_list_take(&values, label_index_value(object->namespace, label));
    return values;
}

static void index_add(Index *index, const void *object) {
    AUTO(string_list_clear) StringList values = index_values(index, object);
    FOR_EACH(value, &values) {
        KubeObjects *bucket = map_get(&index->buckets, *value);
        if (!bucket)
            map_put(&index->buckets, *value, bucket = NEW(KubeObjects));
        *LIST_APPEND(bucket) = object;
    }
}

static void bucket_remove(KubeObjects *bucket, const void *object) {
    FOR_EACH(member, bucket) {
        if (*member == object) {
            *member = bucket->items[--bucket->count];
            return;
        }
    }
}

static void index_remove(Index *index, const void *object) {
    AUTO(string_list_clear) StringList values = index_values(index, object);
    FOR_EACH(value, &values) {
        KubeObjects *bucket = map_get(&index->buckets, *value);
        if (!bucket)
            continue;
        bucket_remove(bucket, object);
        if (bucket->count == 0) {
            free(bucket->items);
            free(map_remove(&index->buckets, *value));
        }
    }
}

static Index *find_index(Indexes *indexes, const Map *objects, KubeIndex function) {
    FOR_EACH(index, indexes)
        if (index->function == function)
            return index;
    Index *index = LIST_APPEND(indexes);
    index->function = function;
    MAP_FOR_EACH(entry, objects)
        index_add(index, entry->value);
    return index;
}

const KubeObjects *indexes_find(Indexes *indexes, const Map *objects, KubeIndex function, const char *value) {
    static const KubeObjects none;
    const KubeObjects *bucket = value ? map_get(&find_index(indexes, objects, function)->buckets, value) : NULL;
    return bucket ?: &none;
}

void indexes_replace(Indexes *indexes, const void *before, const void *after) {
    FOR_EACH(index, indexes) {
        if (before)
            index_remove(index, before);
        if (after)
            index_add(index, after);
    }
}

void indexes_clear(Indexes *indexes) {
    FOR_EACH(index, indexes) {
        MAP_FOR_EACH(entry, &index->buckets) {
            free(((KubeObjects *)entry->value)->items);
            free(entry->value);
        }
        map_clear(&index->buckets);
    }
    free(TAKE(*indexes).items);
}
