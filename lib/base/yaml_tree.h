/* One YAML document as a tree that remembers its lines, so that errors read "SOURCE:LINE: cause". Scalars stay text:
 * the reader knows which type it wants. JSON, CRLF and byte-order marks are read too. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/list.h"

#define YAML_MAX_BYTES (4 * 1024 * 1024) /* of the text, and of its scalars once aliases are expanded */
#define YAML_MAX_DEPTH 32
#define YAML_MAX_NODES 100000

typedef enum YamlKind {
    YAML_KIND_NULL,
    YAML_KIND_SCALAR,
    YAML_KIND_SEQUENCE,
    YAML_KIND_MAPPING,
} YamlKind;

typedef struct YamlNode YamlNode;
struct YamlNode {
    YamlKind kind;
    const char *source; /* borrowed from the caller of yaml_tree_parse() */
    size_t line;
    char *key;     /* of a mapping's child */
    char *text;    /* of a scalar; with the tag !!binary, the decoded bytes */
    size_t length; /* of `text`, which can hold NUL bytes */
    bool plain;    /* a scalar with no quotes and no tag, which can thus be a number or a boolean */
    bool secret;   /* see YAML_SECRET */
    LIST_OF(YamlNode) children;
};

typedef enum YamlFlags {
    YAML_ALLOW_REPEATED_KEYS = 1 << 0, /* they stay as further children */
    YAML_SECRET = 1 << 1,              /* errors quote none of its values */
} YamlFlags;

/* An empty document is a node of YAML_KIND_NULL. `ret` needs clearing whatever the result. */
MUST_USE int yaml_tree_parse(const char *source, const char *text, size_t size, YamlFlags flags, YamlNode *ret,
                             Error *error);
MUST_USE int yaml_tree_read_file(const char *path, YamlNode *ret, Error *error);
void yaml_tree_clear(YamlNode *node);
DEFINE_AUTO_CLEAR(YamlNode, yaml_tree_clear)

/* The last child of that key, or NULL; `mapping` may be NULL too. */
const YamlNode *yaml_tree_get(const YamlNode *mapping, const char *key);

/* The node's key, for an error. In a secret document, a stray part of a value can pass for a key: then "...". */
const char *yaml_tree_quote_key(const YamlNode *node);

/* Yields -EINVAL, with the node's source and line before the message. */
void yaml_tree_format_error(Error *error, const YamlNode *node, const char *format, ...) PRINTF(3, 4);
#define yaml_tree_error(error, node, ...) (yaml_tree_format_error(error, node, __VA_ARGS__), -EINVAL)
