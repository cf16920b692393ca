#include "lib/base/yaml_tree.h"

#include <ctype.h>
#include <sys/param.h>
#include <yaml.h>

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/map.h"
#include "lib/base/text.h"

#define BINARY_TAG "tag:yaml.org,2002:binary"

DEFINE_AUTO_CLEAR(yaml_event_t, yaml_event_delete)

typedef struct YamlReader {
    yaml_parser_t parser;
    const char *source;
    const char *text;
    size_t size;
    size_t fed; /* to libyaml */
    YamlFlags flags;
    Map anchors; /* of finished nodes only, so that none can contain itself */
    size_t nodes;
    size_t scalar_bytes;
    Error *error;
} YamlReader;

static void reader_clear(YamlReader *reader) {
    MAP_FOR_EACH(entry, &reader->anchors) {
        yaml_tree_clear(entry->value);
        free(entry->value);
    }
    map_clear(&reader->anchors);
    yaml_parser_delete(&reader->parser);
}
DEFINE_AUTO_CLEAR(YamlReader, reader_clear)

void yaml_tree_format_error(Error *error, const YamlNode *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *cause = xvasprintf(format, arguments);
    va_end(arguments);
    error_format(error, 0, "%s:%zu: %s", node->source, node->line, cause);
}

/* What cannot be seen in an editor, and libyaml does not name. A no-break space shows only on the line after it. */
static const char *invisible_cause(const YamlReader *reader, size_t line) {
    const char *start = reader->text, *end = reader->text + reader->size;
    for (size_t number = 1; number <= line && start < end; number++) {
        const char *stop = memchr(start, '\n', (size_t)(end - start)) ?: end;
        if (number + 1 >= line && memmem(start, (size_t)(stop - start), "\u00a0", strlen("\u00a0")))
            return number == line ? " (the line has a no-break space)" : " (the line before has a no-break space)";
        while (start < stop && *start == ' ')
            start++;
        if (number == line && start < stop && *start == '\t')
            return " (the line is indented with a tab: use spaces)";
        start = stop + 1;
    }
    return "";
}

/* libyaml compares each with all before it, and copies a prefix for each use: a few MiB would take minutes. It takes
 * them all in before it gives an event, so they are looked for in its state, where two are its own. */
static bool has_tag_directives(const yaml_parser_t *parser) {
    return parser->tag_directives.top - parser->tag_directives.start > 2;
}

static int feed(void *userdata, unsigned char *buffer, size_t room, size_t *ret_size) {
    YamlReader *reader = userdata;
    *ret_size = MIN(room, reader->size - reader->fed);
    memcpy(buffer, reader->text + reader->fed, *ret_size);
    reader->fed += *ret_size;
    return !has_tag_directives(&reader->parser);
}

static int next_event(YamlReader *reader, yaml_event_t *event) {
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(event);
    bool parsed = yaml_parser_parse(&reader->parser, event);
    if (has_tag_directives(parser))
        return error_set(reader->error, EINVAL, "%s: %%TAG directives are not supported", reader->source);
    if (parsed)
        return 0;

    YamlNode place = {.source = reader->source, .line = parser->problem_mark.line + 1};
    if (parser->error == YAML_READER_ERROR) /* these come with an offset, and no line */
        for (size_t i = 0; i < parser->problem_offset; i++)
            place.line += reader->text[i] == '\n';
    const char *cause = invisible_cause(reader, place.line);
    if (parser->context)
        return yaml_tree_error(reader->error, &place, "%s %s that starts on line %zu%s", parser->problem,
                               parser->context, parser->context_mark.line + 1, cause);
    return yaml_tree_error(reader->error, &place, "%s%s", parser->problem ?: "not valid YAML", cause);
}

static int charge(YamlReader *reader, const YamlNode *node, unsigned depth) {
    reader->scalar_bytes += node->length + (node->key ? strlen(node->key) : 0);
    if (depth > YAML_MAX_DEPTH)
        return yaml_tree_error(reader->error, node, "nested deeper than the limit of %d", YAML_MAX_DEPTH);
    if (++reader->nodes > YAML_MAX_NODES)
        return yaml_tree_error(reader->error, node, "more than the limit of %d values", YAML_MAX_NODES);
    if (reader->scalar_bytes > YAML_MAX_BYTES)
        return yaml_tree_error(reader->error, node, "expands to more than the limit of %d bytes", YAML_MAX_BYTES);
    return 0;
}

static void set_text(YamlNode *node, const char *text, size_t length) {
    Buffer copy = {0};
    buffer_append(&copy, text, length);
    node->text = buffer_take(&copy);
    node->length = length;
}

/* Everything but the key and the place, which `to` has already. */
static int copy_value(YamlReader *reader, const YamlNode *from, YamlNode *to, unsigned depth) {
    to->kind = from->kind;
    to->plain = from->plain;
    to->secret = from->secret;
    if (from->text)
        set_text(to, from->text, from->length);
    int r = charge(reader, to, depth);
    for (size_t i = 0; r >= 0 && i < from->children.count; i++) {
        const YamlNode *child = &from->children.items[i];
        YamlNode *copy = LIST_APPEND(&to->children);
        *copy = (YamlNode){.source = child->source, .line = child->line, .key = xstrdup(child->key)};
        r = copy_value(reader, child, copy, depth + 1);
    }
    return r;
}

static int remember_anchor(YamlReader *reader, const yaml_char_t *anchor, const YamlNode *node) {
    if (!anchor)
        return 0;
    YamlNode *copy = NEW(YamlNode);
    *copy = (YamlNode){.source = node->source, .line = node->line};
    AUTO(free) YamlNode *replaced = map_put(&reader->anchors, (const char *)anchor, copy);
    if (replaced)
        yaml_tree_clear(replaced);
    return copy_value(reader, node, copy, 0);
}

static int read_scalar(YamlReader *reader, const yaml_event_t *event, YamlNode *node) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
    const char *text = (const char *)event->data.scalar.value;
    node->kind = YAML_KIND_SCALAR;
    node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag;
    FOR_EACH_IN_ARRAY(null, nulls)
        if (node->plain && streq(text, *null))
            node->kind = YAML_KIND_NULL;

    if (streq((const char *)event->data.scalar.tag, BINARY_TAG)) {
        AUTO(buffer_clear) Buffer bytes = {0};
        if (base64_decode(text, &bytes, NULL) < 0)
            return yaml_tree_error(reader->error, node, "the !!binary value is not valid base64");
        set_text(node, bytes.data, bytes.size);
    } else if (node->kind == YAML_KIND_SCALAR) {
        set_text(node, text, event->data.scalar.length);
    }
    return 0;
}

static int read_key(YamlReader *reader, const yaml_event_t *event, Map *seen, YamlNode *child) {
    if (event->type != YAML_SCALAR_EVENT)
        return yaml_tree_error(reader->error, child, "a key must be plain text");
    child->key = xstrdup((const char *)event->data.scalar.value);
    if (streq(child->key, "<<"))
        return yaml_tree_error(reader->error, child, "merge keys (<<) are not supported: write the values out");
    if (map_put(seen, child->key, seen) && !(reader->flags & YAML_ALLOW_REPEATED_KEYS))
        return yaml_tree_error(reader->error, child, "the key \"%s\" appears twice", child->key);
    return 0;
}

static int read_node(YamlReader *reader, const yaml_event_t *event, YamlNode *node, unsigned depth);

static int read_children(YamlReader *reader, YamlNode *node, unsigned depth) {
    AUTO(yaml_event_delete) yaml_event_t event = {0};
    AUTO(map_clear) Map seen = {0};
    int r = charge(reader, node, depth);
    while (r >= 0 && (r = next_event(reader, &event)) >= 0) {
        if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
            break;
        YamlNode *child = LIST_APPEND(&node->children);
        *child = (YamlNode){.source = reader->source, .line = event.start_mark.line + 1};
        if (node->kind == YAML_KIND_MAPPING)
            r = read_key(reader, &event, &seen, child) ?: next_event(reader, &event);
        r = r ?: read_node(reader, &event, child, depth + 1);
    }
    return r;
}

static int read_node(YamlReader *reader, const yaml_event_t *event, YamlNode *node, unsigned depth) {
    const yaml_char_t *anchor;
    int r;
    node->secret = reader->flags & YAML_SECRET;
    if (event->type == YAML_ALIAS_EVENT) {
        const char *name = (const char *)event->data.alias.anchor;
        const YamlNode *target = map_get(&reader->anchors, name);
        return target ? copy_value(reader, target, node, depth)
                      : yaml_tree_error(reader->error, node,
                                        "this alias names no earlier anchor; quote a value that starts with *");
    }
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        r = read_scalar(reader, event, node) ?: charge(reader, node, depth);
    } else {
        bool mapping = event->type == YAML_MAPPING_START_EVENT;
        anchor = mapping ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
        node->kind = mapping ? YAML_KIND_MAPPING : YAML_KIND_SEQUENCE;
        r = read_children(reader, node, depth);
    }
    return r ?: remember_anchor(reader, anchor, node);
}

int yaml_tree_parse(const char *source, const char *text, size_t size, YamlFlags flags, YamlNode *ret, Error *error) {
    *ret = (YamlNode){.source = source, .line = 1};
    if (size > YAML_MAX_BYTES)
        return error_set(error, EFBIG, "%s: larger than the limit of %d bytes", source, YAML_MAX_BYTES);

    AUTO(reader_clear) YamlReader reader = {
        .source = source, .text = text ?: "", .size = size, .flags = flags, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        return error_set(error, ENOMEM, "cannot set up libyaml");
    yaml_parser_set_input(&reader.parser, feed, &reader);

    AUTO(yaml_event_delete) yaml_event_t event = {0};
    int r;
    while ((r = next_event(&reader, &event)) >= 0 && event.type != YAML_STREAM_END_EVENT) {
        if (event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT ||
            event.type == YAML_DOCUMENT_END_EVENT)
            continue;
        AUTO(yaml_tree_clear) YamlNode document = {.source = source, .line = event.start_mark.line + 1};
        r = read_node(&reader, &event, &document, 0);
        if (r < 0)
            return r;
        if (document.kind == YAML_KIND_NULL) /* a stray "---" */
            continue;
        if (ret->kind != YAML_KIND_NULL)
            return yaml_tree_error(error, &document, "a second document starts here, and only one is read");
        *ret = TAKE(document);
    }
    return r;
}

int yaml_tree_read_file(const char *path, YamlNode *ret, Error *error) {
    AUTO(buffer_clear) Buffer contents = {0};
    *ret = (YamlNode){0};
    return file_read(path, YAML_MAX_BYTES, &contents, error)
               ?: yaml_tree_parse(path, contents.data, contents.size, 0, ret, error);
}

void yaml_tree_clear(YamlNode *node) {
    FOR_EACH(child, &node->children)
        yaml_tree_clear(child);
    free(node->children.items);
    free(node->key);
    free(node->text);
    *node = (YamlNode){0};
}

const char *yaml_tree_quote_key(const YamlNode *node) {
    static const char word[] = "abcdefghijklmnopqrstuvwxyz_-";
    size_t length = strspn(node->key, word);
    while (length > 0 && isupper((unsigned char)node->key[length]) && strspn(node->key + length + 1, word) >= 3)
        length += 1 + strspn(node->key + length + 1, word); /* as in diskSetup */
    bool looks_like_key = node->key[length] == '\0' && length <= 32 && node->kind != YAML_KIND_NULL;
    return !node->secret || looks_like_key ? node->key : "...";
}

const YamlNode *yaml_tree_get(const YamlNode *mapping, const char *key) {
    const YamlNode *found = NULL;
    if (mapping)
        FOR_EACH(child, &mapping->children)
            if (streq(child->key, key))
                found = child;
    return found;
}
