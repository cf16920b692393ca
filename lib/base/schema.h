/* Tables of fields, which turn structs into JSON and back, and copy, compare and free them.
 *
 *     DEFINE_SCHEMA(disk_schema, Disk,
 *                   FIELD(Disk, name, "name"),
 *                   FIELD(Disk, size_bytes, "sizeBytes"),
 *                   FIELD_LIST(Disk, paths, "multipath.paths", path_schema));
 *
 * A field's JSON type follows from its member's C type. Dots in a name reach into nested objects. A zero value is
 * left out of the JSON, unless the field is FIELD_ALWAYS; where zero and unknown differ, use an Optional type. */
#pragma once

#include "lib/base/clock.h"
#include "lib/base/json.h"
#include "lib/base/list.h"

typedef struct OptionalInt {
    bool known;
    int64_t value;
} OptionalInt;

typedef struct OptionalBool {
    bool known;
    bool value;
} OptionalBool;

typedef enum FieldType {
    FIELD_TYPE_STRING,
    FIELD_TYPE_INT,
    FIELD_TYPE_BOOL,
    FIELD_TYPE_OPTIONAL_INT,
    FIELD_TYPE_OPTIONAL_BOOL,
    FIELD_TYPE_TIMESTAMP,
    FIELD_TYPE_STRING_LIST,
    FIELD_TYPE_STRING_MAP,
    FIELD_TYPE_JSON,
    FIELD_TYPE_ENUM,
    FIELD_TYPE_STRUCT,
    FIELD_TYPE_POINTER,
    FIELD_TYPE_LIST,
} FieldType;

typedef struct Schema Schema;

typedef struct Field {
    const char *name;
    FieldType type;
    size_t offset;
    bool always;
    const Schema *schema;     /* of a struct, or of what a pointer or list holds */
    const char *const *names; /* of an enum's values, ending with NULL; "" stands for "not set" */
    bool unique;              /* a string that no other object is likely to have, such as a serial number */
} Field;

struct Schema {
    size_t size;
    const Field *items;
    size_t count;
};

/* The layout that every LIST_OF() has. */
typedef LIST_OF(char) AnyList;

/* clang-format off */
#define FIELD_TYPE_OF(value) _Generic((value), \
    char *: FIELD_TYPE_STRING, \
    int64_t: FIELD_TYPE_INT, \
    bool: FIELD_TYPE_BOOL, \
    OptionalInt: FIELD_TYPE_OPTIONAL_INT, \
    OptionalBool: FIELD_TYPE_OPTIONAL_BOOL, \
    Timestamp: FIELD_TYPE_TIMESTAMP, \
    StringList: FIELD_TYPE_STRING_LIST, \
    StringMap: FIELD_TYPE_STRING_MAP, \
    json_t *: FIELD_TYPE_JSON)

#define FIELD(type, member, name) {name, FIELD_TYPE_OF(((type *)0)->member), offsetof(type, member)}
#define FIELD_ALWAYS(type, member, name) {name, FIELD_TYPE_OF(((type *)0)->member), offsetof(type, member), true}
#define FIELD_UNIQUE(type, member, name) {name, FIELD_TYPE_OF(((type *)0)->member), offsetof(type, member), .unique = true}
#define FIELD_ENUM(type, member, name, values) {name, FIELD_TYPE_ENUM, offsetof(type, member), .names = values}
#define FIELD_STRUCT(type, member, name, of) {name, FIELD_TYPE_STRUCT, offsetof(type, member), .schema = &of}
#define FIELD_POINTER(type, member, name, of) {name, FIELD_TYPE_POINTER, offsetof(type, member), .schema = &of}
#define FIELD_LIST(type, member, name, of) {name, FIELD_TYPE_LIST, offsetof(type, member), .schema = &of}
#define FIELD_LIST_ALWAYS(type, member, name, of) {name, FIELD_TYPE_LIST, offsetof(type, member), true, &of}

#define DEFINE_SCHEMA(name, type, ...) \
    const Schema name = {sizeof(type), (const Field[]){__VA_ARGS__}, ARRAY_SIZE(((const Field[]){__VA_ARGS__}))}
/* clang-format on */

/* Fills a zeroed struct. Unknown keys are skipped, and an unknown enum name reads as 0, so that newer peers can
 * add to either. A value of the wrong type is an error, but the other fields are still read: clear the struct
 * whatever the result. */
MUST_USE int schema_decode(const Schema *schema, const json_t *json, void *object, Error *error);
json_t *schema_encode(const Schema *schema, const void *object);

/* Into a zeroed struct. */
void schema_copy(const Schema *schema, const void *from, void *to);
void *schema_duplicate(const Schema *schema, const void *object); /* NULL stays NULL */
bool schema_equal(const Schema *schema, const void *a, const void *b);

/* Free what a struct owns and zero it; the second frees the struct too; the third takes a LIST_OF() of them. */
void schema_clear(const Schema *schema, void *object);
void schema_free(const Schema *schema, void *object);
void schema_clear_list(const Schema *schema, void *list);

/* About how much memory what the struct owns takes. */
size_t schema_owned_bytes(const Schema *schema, const void *object);

/* For other decoders. */
void schema_clear_field(const Field *field, void *member);
void *schema_append_to_list(const Schema *schema, void *list);
/* The position of `name` among an enum's names, or -1. */
int enum_from_name(const char *const *names, const char *name);

/* Declares thing_schema and thing_clear(), and allows AUTO(thing_clear). */
#define DECLARE_SCHEMA(prefix, type) \
    extern const Schema prefix##_schema; \
    static inline void prefix##_clear(type *object) { \
        schema_clear(&prefix##_schema, object); \
    } \
    DEFINE_AUTO_CLEAR(type, prefix##_clear)
