#include "agent/cloud_config/template.h"

#include <ctype.h>

#include "agent/cloud_config/data.h"
#include "lib/base/text.h"

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

/* These three return what follows, or NULL if the text is not of their form. */
static const char *read_part(const char *text, Buffer *name) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || (*end == '-' && end > text && isalnum((unsigned char)end[1])))
        end++;
    if (end == text)
        return NULL;
    buffer_printf(name, "%s%.*s", name->size > 0 ? "." : "", (int)(end - text), text);
    return end;
}

static const char *read_subscript(const char *text, Buffer *name) {
    /* The kubeadm provider puts each command in double quotes, and so escapes those within. */
    static const char *const quotes[] = {"\"", "'", "\\\""};
    FOR_EACH_IN_ARRAY(quote, quotes) {
        const char *key = text_after_prefix(skip_blanks(text + 1), *quote);
        const char *end = key ? read_part(key, name) : NULL;
        end = end ? text_after_prefix(end, *quote) : NULL;
        if (end)
            return text_after_prefix(skip_blanks(end), "]");
    }
    return NULL;
}

static const char *read_look_up(const char *text, Buffer *name) {
    text = text_after_prefix(text, "{{");
    text = text ? read_part(skip_blanks(text), name) : NULL;
    while (text && (*text == '.' || *text == '['))
        text = *text == '.' ? read_part(text + 1, name) : read_subscript(text, name);
    return text ? text_after_prefix(skip_blanks(text), "}}") : NULL;
}

static int fill_in(const char **text, const Variables *variables, Buffer *out, Error *error) {
    AUTO(buffer_clear) Buffer name = {0};
    const char *end = read_look_up(*text, &name);
    if (!end)
        return error_set(error, EINVAL,
                         "of Jinja, only plain {{ variable }} look-ups are supported. Encode a file or hash a password "
                         "that must hold {{, {%% or {#");
    AUTO(free) char *value = NULL;
    int r = variables_look_up(variables, name.data, &value, error);
    if (r < 0)
        return r;
    buffer_append_text(out, value);
    *text = end;
    return 0;
}

int template_render(const char *source, const char *text, const Variables *variables, Buffer *out, Error *error) {
    for (size_t line = 1; *text;) {
        if (text[0] == '{' && (text[1] == '{' || text[1] == '%' || text[1] == '#')) {
            int r = fill_in(&text, variables, out, error);
            if (r < 0)
                return error_wrap(error, r, "%s:%zu", source, line);
        } else {
            line += *text == '\n';
            buffer_append(out, text++, 1);
        }
        if (out->size > BOOTSTRAP_MAX_BYTES)
            return error_set(error, EFBIG, "%s: with its variables filled in, larger than the limit of %d bytes",
                             source, BOOTSTRAP_MAX_BYTES);
    }
    return 0;
}
