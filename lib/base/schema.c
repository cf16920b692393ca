#include "lib/base/schema.h"

#include "lib/base/text.h"

#define BYTES_FOR_AN_ALLOCATION 48 /* malloc's own, and the pointers to it */

int enum_from_name(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (streq(names[i], name))
            return i;
    return -1;
}

void *schema_append_to_list(const Schema *schema, void *list) {
    AnyList *any = list;
    any->items = list_grow(any->items, any->count, schema->size);
    return any->items + any->count++ * schema->size;
}

void schema_clear_list(const Schema *schema, void *list) {
    AnyList taken = TAKE(*(AnyList *)list);
    for (size_t i = 0; i < taken.count; i++)
        schema_clear(schema, taken.items + i * schema->size);
    free(taken.items);
}

void schema_clear_field(const Field *field, void *member) {
    switch (field->type) {
    case FIELD_TYPE_STRING:
        free(TAKE(*(char **)member));
        break;
    case FIELD_TYPE_STRING_LIST:
        string_list_clear(member);
        break;
    case FIELD_TYPE_STRING_MAP:
        string_map_clear(member);
        break;
    case FIELD_TYPE_JSON:
        json_decref(TAKE(*(json_t **)member));
        break;
    case FIELD_TYPE_STRUCT:
        schema_clear(field->schema, member);
        break;
    case FIELD_TYPE_POINTER:
        schema_free(field->schema, TAKE(*(void **)member));
        break;
    case FIELD_TYPE_LIST:
        schema_clear_list(field->schema, member);
        break;
    default:
        break;
    }
}

void schema_clear(const Schema *schema, void *object) {
    FOR_EACH(field, schema)
        schema_clear_field(field, (char *)object + field->offset);
    memset(object, 0, schema->size);
}

void schema_free(const Schema *schema, void *object) {
    if (object)
        schema_clear(schema, object);
    free(object);
}

static size_t string_bytes(const char *text) {
    return text ? strlen(text) + BYTES_FOR_AN_ALLOCATION : 0;
}

size_t schema_owned_bytes(const Schema *schema, const void *object) {
    size_t bytes = 0;
    FOR_EACH(field, schema) {
        const void *member = (const char *)object + field->offset;
        if (field->type == FIELD_TYPE_STRING) {
            bytes += string_bytes(*(char *const *)member);
        } else if (field->type == FIELD_TYPE_STRING_LIST) {
            FOR_EACH(string, (const StringList *)member)
                bytes += string_bytes(*string);
        } else if (field->type == FIELD_TYPE_STRING_MAP) {
            FOR_EACH(pair, (const StringMap *)member)
                bytes += string_bytes(pair->key) + string_bytes(pair->value);
        } else if (field->type == FIELD_TYPE_STRUCT) {
            bytes += schema_owned_bytes(field->schema, member);
        } else if (field->type == FIELD_TYPE_POINTER && *(void *const *)member) {
            bytes += field->schema->size + schema_owned_bytes(field->schema, *(void *const *)member);
        } else if (field->type == FIELD_TYPE_LIST) {
            const AnyList *list = member;
            for (size_t i = 0; i < list->count; i++)
                bytes += field->schema->size + schema_owned_bytes(field->schema, list->items + i * field->schema->size);
        }
    }
    return bytes;
}

static int expect(bool right, const char *wanted, Error *error) {
    return right ? 0 : error_set(error, EINVAL, "expected %s", wanted);
}

static int decode_array(const Field *field, const json_t *json, void *member, Error *error) {
    int result = expect(json_is_array(json), "a list", error);
    size_t index;
    const json_t *item;
    json_array_foreach(json, index, item) {
        int r = 0;
        if (field->type == FIELD_TYPE_LIST)
            r = schema_decode(field->schema, item, schema_append_to_list(field->schema, member), error);
        else if (json_is_string(item))
            string_list_add(member, json_string_value(item));
        else
            r = expect(false, "a list of strings", error);
        result = r ?: result;
    }
    return result;
}

static int decode_string_map(const json_t *json, StringMap *map, Error *error) {
    bool right = json_is_object(json);
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)json, key, value) {
        right = right && json_is_string(value);
        string_map_set(map, key, json_string_value(value));
    }
    return expect(right, "a map of strings", error);
}

static int decode_field(const Field *field, const json_t *json, void *member, Error *error) {
    switch (field->type) {
    case FIELD_TYPE_STRING:
        string_set(member, json_string_value(json));
        return expect(json_is_string(json), "a string", error);
    case FIELD_TYPE_INT:
        *(int64_t *)member = json_integer_value(json);
        return expect(json_is_integer(json), "a whole number", error);
    case FIELD_TYPE_BOOL:
        *(bool *)member = json_is_true(json);
        return expect(json_is_boolean(json), "true or false", error);
    case FIELD_TYPE_OPTIONAL_INT:
        *(OptionalInt *)member = (OptionalInt){json_is_integer(json), json_integer_value(json)};
        return expect(json_is_integer(json), "a whole number", error);
    case FIELD_TYPE_OPTIONAL_BOOL:
        *(OptionalBool *)member = (OptionalBool){json_is_boolean(json), json_is_true(json)};
        return expect(json_is_boolean(json), "true or false", error);
    case FIELD_TYPE_TIMESTAMP:
        return expect(timestamp_parse(json_string_value(json), member), "an RFC 3339 time", error);
    case FIELD_TYPE_STRING_MAP:
        return decode_string_map(json, member, error);
    case FIELD_TYPE_JSON:
        *(json_t **)member = json_incref((json_t *)json);
        return 0;
    case FIELD_TYPE_ENUM: {
        int value = enum_from_name(field->names, json_string_value(json));
        *(int *)member = value < 0 ? 0 : value;
        return expect(json_is_string(json), "a string", error);
    }
    case FIELD_TYPE_STRUCT:
        return schema_decode(field->schema, json, member, error);
    case FIELD_TYPE_POINTER:
        *(void **)member = xcalloc(1, field->schema->size);
        return schema_decode(field->schema, json, *(void **)member, error);
    case FIELD_TYPE_STRING_LIST:
    case FIELD_TYPE_LIST:
        return decode_array(field, json, member, error);
    }
    abort();
}

int schema_decode(const Schema *schema, const json_t *json, void *object, Error *error) {
    int result = expect(json_is_object(json), "an object", error);
    FOR_EACH(field, schema) {
        const json_t *value = json_at(json, field->name);
        if (!value || json_is_null(value))
            continue;
        int r = decode_field(field, value, (char *)object + field->offset, error);
        if (r < 0)
            result = error_wrap(error, r, "%s", field->name);
    }
    return result;
}

/* jansson refuses text that is not UTF-8, which would lose the field. */
static json_t *encode_string(const char *text) {
    json_t *json = json_string(text);
    if (json)
        return json;
    AUTO(free) char *clean = text_clean_block(text, strlen(text), SIZE_MAX);
    return json_string(clean);
}

static json_t *encode_array(const Field *field, const void *member) {
    const AnyList *list = member;
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, field->type == FIELD_TYPE_LIST
                                         ? schema_encode(field->schema, list->items + i * field->schema->size)
                                         : encode_string(((const StringList *)member)->items[i]));
    return array;
}

static json_t *encode_string_map(const StringMap *map) {
    json_t *object = json_object();
    FOR_EACH(pair, map)
        json_object_set_new(object, pair->key, encode_string(pair->value));
    return object;
}

/* NULL for a field that is left out. */
static json_t *encode_field(const Field *field, const void *member) {
    switch (field->type) {
    case FIELD_TYPE_STRING: {
        const char *text = *(char *const *)member;
        return text || field->always ? encode_string(text ?: "") : NULL;
    }
    case FIELD_TYPE_INT:
        return *(const int64_t *)member || field->always ? json_integer(*(const int64_t *)member) : NULL;
    case FIELD_TYPE_BOOL:
        return *(const bool *)member || field->always ? json_boolean(*(const bool *)member) : NULL;
    case FIELD_TYPE_OPTIONAL_INT: {
        const OptionalInt *number = member;
        return number->known ? json_integer(number->value) : NULL;
    }
    case FIELD_TYPE_OPTIONAL_BOOL: {
        const OptionalBool *flag = member;
        return flag->known ? json_boolean(flag->value) : NULL;
    }
    case FIELD_TYPE_TIMESTAMP: {
        const Timestamp *when = member;
        AUTO(free) char *text = when->seconds ? timestamp_format(*when) : NULL;
        return json_string(text);
    }
    case FIELD_TYPE_STRING_MAP:
        return ((const StringMap *)member)->count > 0 || field->always ? encode_string_map(member) : NULL;
    case FIELD_TYPE_JSON:
        return json_incref(*(json_t *const *)member);
    case FIELD_TYPE_ENUM: {
        const char *name = field->names[*(const int *)member];
        return name[0] ? json_string(name) : NULL;
    }
    case FIELD_TYPE_STRUCT: {
        json_auto_t *object = schema_encode(field->schema, member);
        return json_object_size(object) > 0 ? TAKE(object) : NULL;
    }
    case FIELD_TYPE_POINTER:
        return *(void *const *)member ? schema_encode(field->schema, *(void *const *)member) : NULL;
    case FIELD_TYPE_STRING_LIST:
    case FIELD_TYPE_LIST:
        return ((const AnyList *)member)->count > 0 || field->always ? encode_array(field, member) : NULL;
    }
    abort();
}

json_t *schema_encode(const Schema *schema, const void *object) {
    json_t *json = json_object();
    FOR_EACH(field, schema) {
        json_t *value = encode_field(field, (const char *)object + field->offset);
        if (value)
            json_put_at(json, field->name, value);
    }
    return json;
}

static void copy_field(const Field *field, const void *from, void *to) {
    const AnyList *list = from;
    switch (field->type) {
    case FIELD_TYPE_STRING:
        *(char **)to = xstrdup(*(char *const *)from);
        break;
    case FIELD_TYPE_STRUCT:
        schema_copy(field->schema, from, to);
        break;
    case FIELD_TYPE_POINTER:
        *(void **)to = schema_duplicate(field->schema, *(void *const *)from);
        break;
    case FIELD_TYPE_LIST:
        for (size_t i = 0; i < list->count; i++)
            schema_copy(field->schema, list->items + i * field->schema->size, schema_append_to_list(field->schema, to));
        break;
    case FIELD_TYPE_TIMESTAMP:
        *(Timestamp *)to = *(const Timestamp *)from;
        break;
    default: {
        json_auto_t *json = encode_field(field, from);
        if (json && decode_field(field, json, to, NULL) < 0)
            abort(); /* a table always reads what it wrote */
    }
    }
}

void schema_copy(const Schema *schema, const void *from, void *to) {
    FOR_EACH(field, schema)
        copy_field(field, (const char *)from + field->offset, (char *)to + field->offset);
}

void *schema_duplicate(const Schema *schema, const void *object) {
    if (!object)
        return NULL;
    void *copy = xcalloc(1, schema->size);
    schema_copy(schema, object, copy);
    return copy;
}

static bool lists_equal(const Schema *schema, const AnyList *a, const AnyList *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = schema_equal(schema, a->items + i * schema->size, b->items + i * schema->size);
    return equal;
}

/* Equal is what gives the same JSON. The common cases are told without making any. */
static bool fields_equal(const Field *field, const void *a, const void *b) {
    switch (field->type) {
    case FIELD_TYPE_STRING:
        if (streq(*(char *const *)a, *(char *const *)b))
            return true;
        break;
    case FIELD_TYPE_INT:
        return *(const int64_t *)a == *(const int64_t *)b;
    case FIELD_TYPE_ENUM:
        return *(const int *)a == *(const int *)b;
    case FIELD_TYPE_TIMESTAMP:
        return ((const Timestamp *)a)->seconds == ((const Timestamp *)b)->seconds;
    case FIELD_TYPE_STRUCT:
        return schema_equal(field->schema, a, b);
    case FIELD_TYPE_POINTER:
        return schema_equal(field->schema, *(void *const *)a, *(void *const *)b);
    case FIELD_TYPE_LIST:
        return lists_equal(field->schema, a, b);
    default:
        break;
    }
    json_auto_t *first = encode_field(field, a), *second = encode_field(field, b);
    return first == second || json_equal(first, second);
}

bool schema_equal(const Schema *schema, const void *a, const void *b) {
    if (!a || !b)
        return a == b;
    FOR_EACH(field, schema)
        if (!fields_equal(field, (const char *)a + field->offset, (const char *)b + field->offset))
            return false;
    return true;
}
