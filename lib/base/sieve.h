/* Takes JSON text in pieces of any size, and keeps only what a shape names. What is skipped costs no memory and is not
 * checked, so nothing in it can spoil the rest. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/list.h"

#define SIEVE_MAX_DEPTH 64
#define SIEVE_MAX_FIELD_MIB 2
#define SIEVE_MAX_DOCUMENT_MIB 16

typedef struct Shape Shape;

typedef struct ShapeMember {
    char *key;
    Shape *shape; /* NULL: skipped */
} ShapeMember;

/* A list has the shape of its entries. */
struct Shape {
    LIST_OF(ShapeMember) members;
    Shape *others; /* of the members that are not named; NULL: skipped */
    /* Makes it a field: one that passes this, or the limits of depth and size, loses its remaining entries. */
    size_t max_values;
    bool streamed; /* a list whose entries are handed over one by one, and then forgotten */
};

typedef struct Sifted {
    const char *text;
    size_t size;
    bool is_entry;         /* of a streamed list; else a whole document */
    const char *cut_field; /* the key of the first field that has lost entries, or NULL */
} Sifted;

/* Returns NULL to go on, or a static text that becomes the sieve's problem. */
typedef const char *(*SieveOutput)(const Sifted *sifted, void *userdata);

typedef struct SieveLevel {
    const Shape *shape;
    const Shape *member_shape;
    size_t member_start; /* in `kept`, before the comma */
    size_t value_start;
    bool is_list;
} SieveLevel;

/* Starts as {.shape = ...}. */
typedef struct Sieve {
    const Shape *shape;
    const char *problem; /* completes "the text is ..."; once it is set, the rest is ignored */

    Buffer kept;
    LIST_OF(SieveLevel) levels;
    bool in_string;
    bool after_backslash;
    bool skipping;
    bool skips_to_bracket; /* else a comma ends it too */
    size_t skipped_depth;
    size_t field_depth; /* of the object whose member is the open field; 0 outside one */
    size_t field_values;
    char *cut_field;
} Sieve;

/* Documents may follow one another, and each is an object or a list. */
void sieve_feed(Sieve *sieve, const char *data, size_t size, SieveOutput output, void *userdata);
bool sieve_is_inside_document(const Sieve *sieve);
void sieve_clear(Sieve *sieve);
DEFINE_AUTO_CLEAR(Sieve, sieve_clear)
