#include "lib/base/sieve.h"

#include <errno.h>
#include <string.h>

#include "lib/base/text.h"

#define MIB ((size_t)1024 * 1024)
#define MAX_NAMED_KEY_BYTES 64
#define DIGITS_THAT_ALWAYS_FIT 18

static SieveLevel *innermost(const Sieve *sieve) {
    return &sieve->levels.items[sieve->levels.count - 1];
}

static void keep(Sieve *sieve, char c) {
    buffer_append(&sieve->kept, &c, 1);
}

static void forget_from(Sieve *sieve, size_t position) {
    sieve->kept.data[sieve->kept.size = position] = '\0';
}

/* With its quotes, and with the colon once that has come. */
static char *key_of(const Sieve *sieve, const SieveLevel *level) {
    char *start = sieve->kept.data + level->member_start;
    return start + (*start == ',');
}

/* Drops the present member of the level at `depth`, and skips what is still to come of it. */
static void skip_member(Sieve *sieve, size_t depth) {
    sieve->skipping = true;
    sieve->skipped_depth = sieve->levels.count - depth;
    sieve->levels.count = depth;
    forget_from(sieve, innermost(sieve)->member_start);
    innermost(sieve)->value_start = sieve->kept.size;
}

static void cut_field(Sieve *sieve) {
    const SieveLevel *owner = &sieve->levels.items[sieve->field_depth - 1];
    const char *key = key_of(sieve, owner);
    key += *key == '"';
    AUTO(free) char *name = xstrndup(key, strcspn(key, "\""));
    if (!sieve->cut_field)
        sieve->cut_field = text_clean_line(name, MAX_NAMED_KEY_BYTES);
    sieve->skips_to_bracket = sieve->levels.count > sieve->field_depth;
    skip_member(sieve, TAKE(sieve->field_depth) + sieve->skips_to_bracket);
}

static bool is_field_too_large(const Sieve *sieve) {
    const SieveLevel *owner = &sieve->levels.items[sieve->field_depth - 1];
    return sieve->field_values > owner->member_shape->max_values || sieve->levels.count > SIEVE_MAX_DEPTH ||
           sieve->kept.size - owner->value_start > SIEVE_MAX_FIELD_MIB * MIB;
}

static void apply_limits(Sieve *sieve) {
    if (sieve->field_depth && is_field_too_large(sieve))
        cut_field(sieve);
    else if (sieve->levels.count > SIEVE_MAX_DEPTH)
        sieve->problem = "nested deeper than the limit of 64";
    else if (sieve->kept.size > SIEVE_MAX_DOCUMENT_MIB * MIB)
        sieve->problem = "larger than the limit of 16 MiB";
}

static const Shape *find_member(const Shape *shape, const char *key, size_t size) {
    FOR_EACH(member, &shape->members)
        if (size == strlen(member->key) + 2 && memcmp(key + 1, member->key, size - 2) == 0)
            return member->shape;
    return shape->others;
}

/* An API server takes a NUL in a key, and jansson does not. */
static void replace_nul_escapes(char *key) {
    for (; (key = strchr(key, '\\')) && key[1]; key += 2)
        if (text_after_prefix(key, "\\u0000"))
            memcpy(key + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
}

static void end_key(Sieve *sieve) {
    SieveLevel *level = innermost(sieve);
    char *key = key_of(sieve, level);
    if (level->is_list || level->value_start != level->member_start) {
        sieve->problem = "not valid JSON";
        return;
    }
    level->member_shape = find_member(level->shape, key, (size_t)(sieve->kept.data + sieve->kept.size - key));
    if (!level->member_shape) {
        skip_member(sieve, sieve->levels.count);
        return;
    }
    replace_nul_escapes(key);
    keep(sieve, ':');
    level->value_start = sieve->kept.size;
    if (level->member_shape->max_values && !sieve->field_depth) {
        sieve->field_depth = sieve->levels.count;
        sieve->field_values = 0;
    }
}

/* Nor does jansson take a whole number past 64 bits, which Go writes for a float below 1e21. */
static void widen_large_integer(Sieve *sieve) {
    size_t start = innermost(sieve)->value_start;
    start += sieve->kept.data[start] == ',';
    if (sieve->kept.size - start <= DIGITS_THAT_ALWAYS_FIT)
        return;
    char *end;
    errno = 0;
    if (strtoll(sieve->kept.data + start, &end, 10) != 0 && errno == ERANGE && !*end)
        buffer_append_text(&sieve->kept, ".0");
}

static void end_member(Sieve *sieve) {
    widen_large_integer(sieve);
    if (sieve->field_depth == sieve->levels.count)
        sieve->field_depth = 0;
}

static void begin_member(Sieve *sieve) {
    SieveLevel *level = innermost(sieve);
    level->member_start = level->value_start = sieve->kept.size;
    sieve->field_values++;
    if (!strchr("[{", sieve->kept.data[sieve->kept.size - 1]))
        keep(sieve, ',');
}

static void open_level(Sieve *sieve, char bracket) {
    const Shape *shape = sieve->levels.count > 0 ? innermost(sieve)->member_shape : sieve->shape;
    if (!shape) {
        sieve->problem = "not valid JSON";
        return;
    }
    keep(sieve, bracket);
    *LIST_APPEND(&sieve->levels) = (SieveLevel){shape, bracket == '[' ? shape : NULL, .is_list = bracket == '['};
    begin_member(sieve);
}

static void close_level(Sieve *sieve, char bracket, SieveOutput output, void *userdata) {
    end_member(sieve);
    keep(sieve, bracket);
    const SieveLevel *outer = --sieve->levels.count > 0 ? innermost(sieve) : NULL;
    if (outer && !(outer->is_list && outer->shape->streamed))
        return;
    size_t start = outer ? outer->member_start : 0;
    AUTO(free) char *cut = TAKE(sieve->cut_field);
    sieve->problem = output(&(Sifted){sieve->kept.data + start, sieve->kept.size - start, outer, cut}, userdata);
    forget_from(sieve, start);
}

static void read_character(Sieve *sieve, char c, SieveOutput output, void *userdata) {
    if (c == ' ' || c == '\n' || c == '\t' || c == '\r')
        return;
    if (c == '{' || c == '[') {
        open_level(sieve, c);
    } else if (sieve->levels.count == 0) {
        sieve->problem = "not valid JSON";
    } else if (c == '}' || c == ']') {
        close_level(sieve, c, output, userdata);
    } else if (c == ':') {
        end_key(sieve);
    } else if (c == ',') {
        end_member(sieve);
        begin_member(sieve);
    } else {
        keep(sieve, c);
        sieve->in_string = c == '"';
    }
}

/* These two return where they have stopped. */
static const char *read_string(Sieve *sieve, const char *at, const char *end) {
    const char *start = at;
    bool escaped = sieve->after_backslash;
    for (; at < end && (escaped || *at != '"'); at++)
        escaped = !escaped && *at == '\\';
    sieve->after_backslash = escaped;
    sieve->in_string = at == end;
    at += at < end;
    if (!sieve->skipping)
        buffer_append(&sieve->kept, start, (size_t)(at - start));
    return at;
}

static const char *skip(Sieve *sieve, const char *at, const char *end) {
    for (; at < end; at++) {
        bool closes = *at == '}' || *at == ']';
        if (*at == '"') {
            sieve->in_string = true;
            return at + 1;
        }
        if (sieve->skipped_depth == 0 && (closes || (*at == ',' && !sieve->skips_to_bracket))) {
            sieve->skipping = sieve->skips_to_bracket = false;
            break;
        }
        sieve->skipped_depth += (size_t)(*at == '{' || *at == '[') - closes;
    }
    return at;
}

void sieve_feed(Sieve *sieve, const char *data, size_t size, SieveOutput output, void *userdata) {
    for (const char *at = data, *end = data + size; at < end && !sieve->problem;) {
        if (sieve->in_string)
            at = read_string(sieve, at, end);
        else if (sieve->skipping)
            at = skip(sieve, at, end);
        else
            read_character(sieve, *at++, output, userdata);
        if (!sieve->skipping && !sieve->problem)
            apply_limits(sieve);
    }
}

bool sieve_is_inside_document(const Sieve *sieve) {
    return sieve->levels.count > 0;
}

void sieve_clear(Sieve *sieve) {
    buffer_clear(&sieve->kept);
    free(sieve->levels.items);
    free(TAKE(*sieve).cut_field);
}
