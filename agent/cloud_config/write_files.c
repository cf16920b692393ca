/* The key write_files. */
#include <strings.h>
#include <sys/stat.h>

#include "agent/cloud_config/keys.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

#define DEFAULT_MODE 0644

typedef struct FileEntry {
    char *path;
    char *owner;
    char *permissions;
    char *encoding;
    bool append;
    bool defer;
} FileEntry;
DECLARE_SCHEMA(file_entry, FileEntry)

/* clang-format off */
DEFINE_SCHEMA(file_entry_schema, FileEntry,
    FIELD(FileEntry, path, "path"),
    FIELD(FileEntry, owner, "owner"),
    FIELD(FileEntry, permissions, "permissions"),
    FIELD(FileEntry, encoding, "encoding"),
    FIELD(FileEntry, append, "append"),
    FIELD(FileEntry, defer, "defer"));

static const struct Encoding {
    const char *name;
    bool base64;
    bool gzip;
} encodings[] = {
    {"", false, false},
    {"text/plain", false, false},
    {"b64", true, false},
    {"base64", true, false},
    {"gz", false, true},
    {"gzip", false, true},
    {"gz+b64", true, true},
    {"gz+base64", true, true},
    {"gzip+b64", true, true},
    {"gzip+base64", true, true},
};
/* clang-format on */

static int decode(const struct Encoding *encoding, const YamlNode *content, size_t room, Buffer *out, Error *error) {
    AUTO(buffer_clear) Buffer bytes = {0};
    int r = 0;
    if (encoding->base64)
        r = base64_decode(content->text, &bytes, error);
    else
        buffer_append(&bytes, content->text, content->length);
    if (r >= 0 && encoding->gzip)
        return gzip_decompress(bytes.data, bytes.size, room, out, error);
    *out = TAKE(bytes);
    return out->size > room ? -EFBIG : r;
}

static int read_content(const YamlNode *entry, char *encoding_name, size_t room, Buffer *out, Error *error) {
    const char *name = encoding_name ? text_trim(encoding_name) : "";
    const struct Encoding *encoding = NULL;
    FOR_EACH_IN_ARRAY(each, encodings)
        if (strcasecmp(each->name, name) == 0)
            encoding = each;
    if (!encoding)
        return yaml_tree_error(error, yaml_tree_get(entry, "encoding"),
                               "unknown encoding: use base64, gzip or gzip+base64");

    const YamlNode *content = yaml_tree_get(entry, "content");
    if (!content || content->kind == YAML_KIND_NULL)
        return 0;
    if (content->kind != YAML_KIND_SCALAR)
        return yaml_tree_error(error, content, "content must be text: start it with \"|\"");
    Error cause;
    int r = decode(encoding, content, room, out, &cause);
    if (r == -EFBIG)
        return yaml_tree_error(error, content, "the files hold more than the limit of %d bytes",
                               BOOTSTRAP_MAX_FILE_BYTES);
    return r < 0 ? yaml_tree_error(error, content, "content is %s", cause.message) : 0;
}

/* Text is octal. A number without quotes is what YAML 1.1 makes of it: 0644 and 420 are the same mode. */
static int read_mode(const YamlNode *node, int64_t *ret, StringList *notes, Error *error) {
    *ret = DEFAULT_MODE;
    if (!node || node->kind == YAML_KIND_NULL)
        return 0;
    AUTO(free) char *text = text_trim(xstrdup(node->text));
    const char *octal = text_after_prefix(text, "0o");
    int base = node->plain && !octal ? 0 : 8;
    if (!text_parse_int(octal ?: text, base, ret) || *ret < 0 || *ret > ALLPERMS)
        return yaml_tree_error(error, node, "permissions must be an octal mode, such as '0644'");
    if (base == 0 && node->text[0] != '0' && *ret > 0777)
        string_list_take(notes, xasprintf("line %zu: without quotes, %s is decimal and means mode %04o", node->line,
                                          node->text, (unsigned)*ret));
    return 0;
}

static char *owner_part(const char *text, size_t length) {
    AUTO(free) char *copy = xstrndup(text, length);
    const char *name = text_trim(copy);
    return !*name || streq(name, "-1") || strcasecmp(name, "none") == 0 ? NULL : xstrdup(name);
}

/* Every key but the content, which can be binary. */
static int load_entry(YamlNode *node, FileEntry *entry, Error *error) {
    if (node->kind != YAML_KIND_MAPPING)
        return yaml_tree_error(error, node, "each entry of write_files must be a mapping");
    cloud_config_drop_empty_values(node, "owner");
    return cloud_config_load_but(&file_entry_schema, node, "content", entry, error);
}

static int check_place(const YamlNode *node, FileStep *file, Error *error) {
    static const char *const streams[] = {"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/console", "/dev/kmsg"};
    static const char *const folders[] = {"/bin", "/boot", "/etc", "/home", "/lib", "/opt",     "/root",   "/run",
                                          "/tmp", "/sbin", "/usr", "/var",  "/sys", "/dev/shm", "/var/lib"};
    FOR_EACH_IN_ARRAY(folder, folders)
        if (streq(*folder, file->path))
            return yaml_tree_error(error, node, "%s is a folder: the path must go on with a file's name", *folder);
    file->to_kernel = text_after_prefix(file->path, "/proc/sys/") || path_is_within(file->path, "/sys");
    FOR_EACH_IN_ARRAY(stream, streams)
        file->to_kernel |= streq(*stream, file->path);
    bool is_device = path_is_within(file->path, "/dev") && !path_is_within(file->path, "/dev/shm");
    if (!file->to_kernel && (is_device || path_is_within(file->path, "/proc")))
        return yaml_tree_error(error, node, "write_files does not write to devices or processes: use a command");
    return 0;
}

static int read_entry(YamlNode *node, size_t index, bool deferred, BootstrapData *data, Error *error) {
    AUTO(file_entry_clear) FileEntry entry = {0};
    int r = load_entry(node, &entry, error);
    if (r < 0 || entry.defer != deferred)
        return r;
    r = cloud_config_check_path(node, entry.path ?: "", error);
    if (r < 0)
        return r;

    size_t room = BOOTSTRAP_MAX_FILE_BYTES;
    FOR_EACH(earlier, &data->steps)
        room -= earlier->contents.size;
    BootstrapStep *step = bootstrap_data_add_step(data, STEP_FILE, xasprintf("write_files[%zu]", index));
    const char *owner = entry.owner ?: "root:root", *colon = strchrnul(owner, ':');
    step->file = (FileStep){
        .path = cloud_config_normal_path(entry.path ?: ""),
        .user = owner_part(owner, (size_t)(colon - owner)),
        .group = *colon ? owner_part(colon + 1, strlen(colon + 1)) : NULL,
        .append = entry.append,
    };
    if (text_is_empty(step->file.path))
        return yaml_tree_error(error, node, "%s needs the path of a file", step->name);
    r = check_place(node, &step->file, error);
    r = r ?: read_mode(yaml_tree_get(node, "permissions"), &step->file.mode, &data->notes, error);
    return r ?: read_content(node, entry.encoding, room, &step->contents, error);
}

static int read_entries(YamlNode *list, bool deferred, BootstrapData *data, Error *error) {
    int r = bootstrap_data_check_list(list, error);
    for (size_t i = 0; r >= 0 && i < list->children.count; i++)
        r = read_entry(&list->children.items[i], i, deferred, data, error);
    return r;
}

int cloud_config_read_files(YamlNode *list, BootstrapData *data, Error *error) {
    return read_entries(list, false, data, error);
}

int cloud_config_read_deferred_files(YamlNode *list, BootstrapData *data, Error *error) {
    return read_entries(list, true, data, error);
}
