#include "agent/cloud_config/parse.h"

#include <strings.h>

#include "agent/cloud_config/cloud_config.h"
#include "agent/cloud_config/entries.h"
#include "agent/cloud_config/template.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"

#define BLANKS " \t\r\n"

/* By how they start, as cloud-init tells them apart. */
static const struct {
    const char *start;
    const char *name;
} other_formats[] = {
    {"#cloud-config-archive", "#cloud-config-archive"},
    {"#cloud-config-jsonp", "#cloud-config-jsonp"},
    {"#cloud-boothook", "#cloud-boothook"},
    {"#include", "#include"},
    {"#part-handler", "#part-handler"},
    {"Content-Type:", "MIME multi-part"},
    {"MIME-Version:", "MIME multi-part"},
    {"\xff\xfe", "UTF-16 text"},
    {"\xfe\xff", "UTF-16 text"},
};

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* What follows the line "## template: jinja", or NULL if `text` does not start with it. */
static const char *after_jinja_header(const char *text) {
    static const char *const words[] = {"##", "template:", "jinja"};
    FOR_EACH_IN_ARRAY(word, words) {
        text += strspn(text, BLANKS);
        if (!starts_with(text, *word))
            return NULL;
        text += strlen(*word);
    }
    text += strspn(text, " \t\r");
    return *text == '\n' || !*text ? text : NULL;
}

/* Only a script whose first line ends in CRLF is changed: no kernel would run that, while another may carry an
 * archive. */
static void read_script(const char *text, size_t size, BootstrapData *data) {
    BootstrapStep *step = bootstrap_data_add_step(data, STEP_SCRIPT, xstrdup("script"));
    bool crlf = strchrnul(text, '\n')[-1] == '\r';
    for (size_t i = 0; i < size; i++)
        if (!crlf || text[i] != '\r' || text[i + 1] != '\n')
            buffer_append(&step->contents, &text[i], 1);
}

static int read_document(const char *source, const Buffer *document, BootstrapData *data, Error *error) {
    const char *text = buffer_text(document);
    const char *start = after_jinja_header(text) ?: text;
    start += strspn(start, BLANKS);
    size_t size = document->size - (size_t)(start - text);

    if (*start == '{')
        return error_set(error, EINVAL,
                         "%s: Ignition (JSON) is not supported: set the KubeadmConfig's spec.format to cloud-config "
                         "(in an RKE2Config, spec.agentConfig.format)",
                         source);
    FOR_EACH_IN_ARRAY(format, other_formats)
        if (starts_with(start, format->start))
            return error_set(error, EINVAL, "%s: %s is not supported: use cloud-config or a #! script, in UTF-8",
                             source, format->name);
    const char *line_end = text + strcspn(text, "\r\n");
    if (line_end[0] == '\r' && !strchr(line_end, '\n') && line_end[1])
        return error_set(error, EINVAL, "%s: the lines end in CR alone: save them with LF or CRLF", source);
    if (starts_with(start, "#cloud-config"))
        return cloud_config_read(source, text, document->size, data, error);
    if (!starts_with(start, "#!"))
        return error_set(error, EINVAL, "%s: %s", source,
                         size > 0 ? "the data must start with #cloud-config or #!, before any other line"
                                  : "the data is empty");
    if (strchr("\n", start[strlen("#!") + strspn(start + strlen("#!"), " \t\r")]))
        return error_set(error, EINVAL, "%s: #! must be followed by a program, such as /bin/sh", source);
    read_script(start, size, data);
    return 0;
}

static int render(const char *source, const Variables *variables, Buffer *document, Error *error) {
    if (strlen(document->data) != document->size)
        return error_set(error, EINVAL, "%s: a template cannot hold NUL bytes", source);
    AUTO(buffer_clear) Buffer template = TAKE(*document);
    return template_render(source, template.data, variables, document, error);
}

static bool step_holds(const BootstrapStep *step, const char *text) {
    FOR_EACH(command, &step->commands)
        if (strstr(*command, text))
            return true;
    return memmem(buffer_text(&step->contents), step->contents.size, text, strlen(text));
}

static bool data_holds(const BootstrapData *data, const char *text) {
    FOR_EACH(step, &data->steps)
        if (step_holds(step, text))
            return true;
    return false;
}

static void note_named_devices(const Assignment *assignment, BootstrapData *data) {
    FOR_EACH(step, &data->steps) {
        const char *device = step->table.device ?: step->file_system.device ?: step->mount.source;
        bool is_sure = step->kind == STEP_MOUNT ? !text_after_prefix(device, "/dev/") : !device;
        FOR_EACH(disk, &assignment->disks)
            is_sure |= disk->path && text_after_prefix(device, disk->path);
        if (!is_sure)
            string_list_take(&data->notes, xasprintf("%s fails unless its device is one of the FerruleMachine's disks: "
                                                     "write " DISK_VARIABLE,
                                                     step->name));
    }
}

int bootstrap_data_parse(const char *source, const char *bytes, size_t size, const Variables *variables,
                         BootstrapData *ret, Error *error) {
    *ret = (BootstrapData){0};
    if (size > BOOTSTRAP_MAX_BYTES)
        return error_set(error, EFBIG, "%s: larger than the limit of %d bytes", source, BOOTSTRAP_MAX_BYTES);

    AUTO(buffer_clear) Buffer document = {0};
    int r = 0;
    if (gzip_has_magic(bytes, size))
        r = gzip_decompress(bytes, size, BOOTSTRAP_MAX_BYTES, &document, error);
    else
        buffer_append(&document, bytes, size);
    if (r < 0)
        return error_wrap(error, r, "%s", source);
    if (text_after_prefix(buffer_text(&document), "\xef\xbb\xbf"))
        buffer_drop_front(&document, 3);

    bool templated = after_jinja_header(buffer_text(&document));
    r = templated ? render(source, variables, &document, error) : 0;
    r = r ?: read_document(source, &document, ret, error);
    if (r < 0)
        return r;

    note_named_devices(&variables->assignment, ret);
    ret->runs_kubeadm = data_holds(ret, "kubeadm init") || data_holds(ret, "kubeadm join");
    ret->names_sentinel = data_holds(ret, BOOTSTRAP_SENTINEL);
    if (data_holds(ret, "{{ ds.") || data_holds(ret, "{{ ferrule."))
        string_list_add(&ret->notes, templated ? "variables in encoded content are not filled in"
                                               : "variables are filled in only under \"## template: jinja\"");
    return 0;
}
