#include "agent/cloud_config/template.h"

#include <ctype.h>

#include "agent/cloud_config/data.h"
#include "lib/base/text.h"

#define WHITE_SPACE " \t\r\n"

/* The kubeadm provider puts each command in double quotes, and so escapes those within. */
static const char *const quotes[] = {"\"", "'", "\\\""};

/* The functions that take and return text pass NULL on, and return it if the text is not of their form. */
static const char *skip_blanks(const char *text) {
    return text ? text + strspn(text, " \t") : NULL;
}

static const char *read_part(const char *text, Buffer *name) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || (*end == '-' && end > text && isalnum((unsigned char)end[1])))
        end++;
    if (end == text)
        return NULL;
    buffer_printf(name, "%s%.*s", name->size > 0 ? "." : "", (int)(end - text), text);
    return end;
}

/* A string without escapes, on one line. */
static const char *read_string(const char *text, Buffer *out) {
    FOR_EACH_IN_ARRAY(quote, quotes) {
        const char *start = text_after_prefix(text, *quote);
        if (!start)
            continue;
        size_t length = strcspn(start, streq(*quote, "'") ? "'\\\n" : "\"\\\n");
        buffer_append(out, start, length);
        return text_after_prefix(start + length, *quote);
    }
    return NULL;
}

static const char *read_subscript(const char *text, Buffer *name) {
    text = skip_blanks(text + 1);
    if (isdigit((unsigned char)*text))
        return text_after_prefix(skip_blanks(read_part(text, name)), "]");
    buffer_append_text(name, ".");
    return text_after_prefix(skip_blanks(read_string(text, name)), "]");
}

static const char *read_name(const char *text, Buffer *name) {
    text = read_part(text, name);
    while (text && (*text == '.' || *text == '['))
        text = *text == '.' ? read_part(text + 1, name) : read_subscript(text, name);
    return text;
}

/* A minus inside a tag's bracket takes away the white space outside it. */
static const char *open_tag(const char *text, const char *bracket) {
    text = text_after_prefix(text, bracket);
    return skip_blanks(text && (*text == '-' || *text == '+') ? text + 1 : text);
}

static const char *close_tag(const char *text, const char *bracket) {
    text = skip_blanks(text);
    const char *end = text_after_prefix(text_after_prefix(text, "-"), bracket);
    return end ? end + strspn(end, WHITE_SPACE) : text_after_prefix(text, bracket);
}

static const char *read_statement(const char *text, const char *word) {
    return close_tag(text_after_prefix(open_tag(text, "{%"), word), "%}");
}

/* Appends the text up to a tag. */
static void copy_before(const char *text, const char *tag, Buffer *out) {
    bool trims = *tag && tag[2] == '-';
    while (trims && tag > text && strchr(WHITE_SPACE, tag[-1]))
        tag--;
    buffer_append(out, text, (size_t)(tag - text));
}

static int copy_raw(const char *start, const char **ret_end, Buffer *out, Error *error) {
    for (const char *tag = start; (tag = strchr(tag, '{')); tag++) {
        *ret_end = read_statement(tag, "endraw");
        if (*ret_end) {
            copy_before(start, tag, out);
            return 0;
        }
    }
    return error_set(error, EINVAL, "{%% raw %%} has no {%% endraw %%}");
}

static int fill_in(const char *tag, const char **ret_end, const Variables *variables, Buffer *out, Error *error) {
    const char *raw = read_statement(tag, "raw");
    if (raw)
        return copy_raw(raw, ret_end, out, error);

    AUTO(buffer_clear) Buffer word = {0};
    const char *start = open_tag(tag, "{{");
    bool is_string = start && strchr("\"'\\", *start);
    *ret_end = start ? close_tag(is_string ? read_string(start, &word) : read_name(start, &word), "}}") : NULL;
    if (!*ret_end)
        return error_set(error, EINVAL,
                         "of Jinja, only plain {{ variable }} look-ups are supported. Put text that must hold {{, {%% "
                         "or {# between {%% raw %%} and {%% endraw %%}");
    AUTO(free) char *value = NULL;
    int r = is_string ? 0 : variables_look_up(variables, word.data, &value, error);
    buffer_append_text(out, value ?: buffer_text(&word));
    return r;
}

static const char *find_tag(const char *text) {
    while (*text && !(text[0] == '{' && (text[1] == '{' || text[1] == '%' || text[1] == '#')))
        text++;
    return text;
}

static size_t line_of(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

int template_render(const char *source, const char *text, const Variables *variables, Buffer *out, Error *error) {
    for (const char *rest = text; *rest;) {
        const char *tag = find_tag(rest);
        copy_before(rest, tag, out);
        rest = tag;
        int r = *tag ? fill_in(tag, &rest, variables, out, error) : 0;
        if (r < 0)
            return error_wrap(error, r, "%s:%zu", source, line_of(text, tag));
        if (out->size > BOOTSTRAP_MAX_BYTES)
            return error_set(error, EFBIG, "%s: with its variables filled in, larger than the limit of %d bytes",
                             source, BOOTSTRAP_MAX_BYTES);
    }
    return 0;
}
