#include "cli/operations/selector_text.h"

#include "lib/base/text.h"
#include "lib/kube/meta.h"

#define BLANKS " \t"
#define DELIMITERS BLANKS ",=!()"

static bool take_token(const char **rest, const char *token) {
    const char *after = text_after_prefix(*rest + strspn(*rest, BLANKS), token);
    *rest = after ?: *rest;
    return after;
}

/* It may be empty; allocated. */
static char *take_word(const char **rest) {
    const char *start = *rest + strspn(*rest, BLANKS);
    *rest = start + strcspn(start, DELIMITERS);
    return xstrndup(start, (size_t)(*rest - start));
}

static bool is_label_word(const char *text) {
    AUTO(free) char *nearest = kube_label_value(text);
    return streq(nearest, text);
}

static bool is_label_key(const char *text) {
    const char *slash = strchr(text, '/');
    AUTO(free) char *prefix = slash ? xstrndup(text, (size_t)(slash - text)) : NULL;
    return slash ? text_is_dns_subdomain(prefix) && is_label_word(slash + 1) : is_label_word(text);
}

static int take_value(const char **rest, StringList *values, Error *error) {
    AUTO(free) char *value = take_word(rest);
    if (value[0] && !is_label_word(value))
        return error_set(error, EINVAL, "\"%s\" cannot be a label's value", value);
    string_list_add(values, value);
    return 0;
}

static int take_set(const char **rest, StringList *values, Error *error) {
    if (take_token(rest, "(")) {
        int r;
        do
            r = take_value(rest, values, error);
        while (r >= 0 && take_token(rest, ","));
        if (r < 0 || take_token(rest, ")"))
            return r;
    }
    return error_set(error, EINVAL, "a set of values is written as in \"rack in (a, b)\"");
}

static int take_term(const char **rest, SelectorExpression *term, Error *error) {
    term->test = take_token(rest, "!") ? SELECTOR_DOES_NOT_EXIST : SELECTOR_EXISTS;
    term->key = take_word(rest);
    if (!is_label_key(term->key))
        return error_set(error, EINVAL, "\"%s\" cannot be a label's key", term->key);
    if (term->test == SELECTOR_DOES_NOT_EXIST)
        return 0;

    bool differs = take_token(rest, "!=");
    if (differs || take_token(rest, "==") || take_token(rest, "=")) {
        term->test = differs ? SELECTOR_NOT_IN : SELECTOR_IN;
        return take_value(rest, &term->values, error);
    }
    AUTO(free) char *word = take_word(rest);
    if (!word[0])
        return 0;
    if (!streq(word, "in") && !streq(word, "notin"))
        return error_set(error, EINVAL, "\"%s\" is none of =, !=, in and notin", word);
    term->test = streq(word, "in") ? SELECTOR_IN : SELECTOR_NOT_IN;
    return take_set(rest, &term->values, error);
}

/* People know matchLabels better. It has room for one value of each key. */
static void simplify_last(LabelSelector *selector) {
    SelectorExpression *term = &selector->expressions.items[selector->expressions.count - 1];
    if (term->test != SELECTOR_IN || term->values.count != 1 || string_map_get(&selector->labels, term->key))
        return;
    string_map_set(&selector->labels, term->key, term->values.items[0]);
    free(term->key);
    string_list_clear(&term->values);
    selector->expressions.count--;
}

int selector_text_parse(const char *text, LabelSelector *ret, Error *error) {
    if (!text[strspn(text, BLANKS)])
        return error_set(error, EINVAL, "it is empty");
    do {
        int r = take_term(&text, LIST_APPEND(&ret->expressions), error);
        if (r < 0)
            return r;
        simplify_last(ret);
    } while (take_token(&text, ","));
    text += strspn(text, BLANKS);
    return text[0] ? error_set(error, EINVAL, "unexpected \"%s\"", text) : 0;
}
