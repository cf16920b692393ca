/* The key users. cloud-init takes most values in several forms, so each entry is first brought into one. */
#include <ctype.h>
#include <time.h>

#include "agent/cloud_config/keys.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

#define MAX_NAME_BYTES 32
#define USER_FIELD(member) FIELD(UserStep, member, #member)

DEFINE_SCHEMA(user_step_schema, UserStep, USER_FIELD(name), USER_FIELD(gecos), USER_FIELD(homedir),
              USER_FIELD(primary_group), USER_FIELD(shell), USER_FIELD(uid), USER_FIELD(expiredate),
              USER_FIELD(inactive), USER_FIELD(selinux_user), USER_FIELD(passwd), USER_FIELD(hashed_passwd),
              USER_FIELD(plain_text_passwd), USER_FIELD(groups), USER_FIELD(sudo), USER_FIELD(ssh_authorized_keys),
              USER_FIELD(lock_passwd), USER_FIELD(create_groups), USER_FIELD(system), USER_FIELD(no_create_home),
              USER_FIELD(no_user_group), USER_FIELD(no_log_init));

static int normalize_value(YamlNode *node, StringList *notes, size_t *room, Error *error) {
    text_replace(node->key, '-', '_');
    bool value = false;
    bool is_bool = node->plain && yaml_schema_load_bool(node, &value, NULL) >= 0;
    if (is_bool && value && streq(node->key, "inactive"))
        string_list_take(notes, xasprintf("line %zu: as in cloud-init, \"inactive: true\" has no effect", node->line));

    if (is_bool && (streq(node->key, "inactive") || (streq(node->key, "sudo") && !value)))
        node->kind = YAML_KIND_NULL;
    else if (streq(node->key, "groups"))
        return cloud_config_make_list(node, ", ", room, error);
    else if (streq(node->key, "sudo") || streq(node->key, "ssh_authorized_keys"))
        return cloud_config_make_list(node, "", room, error);
    return 0;
}

/* These become arguments of useradd and words in sudoers. */
static int check_name(const YamlNode *entry, const char *name, Error *error) {
    bool valid = name[0] && name[0] != '-' && name[0] != '.' && strlen(name) <= MAX_NAME_BYTES;
    for (const char *c = name; *c; c++)
        valid = valid && (isalnum((unsigned char)*c) || strchr("._-", *c));
    return valid ? 0
                 : yaml_tree_error(
                       error, entry,
                       "the name of a user or a group may have up to %d letters, digits, dots, hyphens and underscores",
                       MAX_NAME_BYTES);
}

static bool is_number_from(const char *text, int64_t lowest) {
    int64_t number;
    return text_parse_int(text, 10, &number) && number >= lowest && number < UINT32_MAX;
}

static bool is_date(const char *text) {
    const char *end = strptime(text, "%Y-%m-%d", &(struct tm){0});
    return (end && !*end) || is_number_from(text, -1);
}

/* What useradd would refuse on any host. */
static int check_account(const YamlNode *entry, const UserStep *user, Error *error) {
    if (is_number_from(user->name, 0))
        return yaml_tree_error(error, entry, "a user's name cannot be a number");
    const char *const fields[] = {user->gecos, user->homedir, user->shell, user->passwd, user->hashed_passwd};
    FOR_EACH_IN_ARRAY(field, fields)
        if (*field && strpbrk(*field, ":\n"))
            return yaml_tree_error(error, entry, "gecos, homedir, shell and a hash must be one line, without a colon");
    if (user->shell && !strchr("/*", user->shell[0]))
        return yaml_tree_error(error, entry, "shell must be an absolute path");
    if ((user->uid && !is_number_from(user->uid, 0)) || (user->inactive && !is_number_from(user->inactive, -1)))
        return yaml_tree_error(error, entry, "uid and inactive must be whole numbers");
    if (user->expiredate && !is_date(user->expiredate))
        return yaml_tree_error(error, entry, "expiredate must be a date, as YYYY-MM-DD");
    return cloud_config_check_path(entry, user->homedir ?: "", error);
}

static int check_user(const YamlNode *entry, const UserStep *user, Error *error) {
    if (!user->name)
        return yaml_tree_error(error, entry, "a user needs a name");
    int r = check_name(entry, user->name, error);
    if (user->primary_group)
        r = r ?: check_name(entry, user->primary_group, error);
    FOR_EACH(group, &user->groups)
        r = r ?: check_name(entry, *group, error);
    if (r < 0)
        return r;

    if (user->homedir && user->homedir[0] != '/')
        return yaml_tree_error(error, entry, "homedir must be an absolute path");
    const char *const passwords[] = {user->passwd, user->hashed_passwd, user->plain_text_passwd};
    FOR_EACH_IN_ARRAY(password, passwords)
        if (*password && strchr(*password, '\n'))
            return yaml_tree_error(error, entry, "a password must be one line, without a line end");
    return check_account(entry, user, error);
}

static int read_user(YamlNode *entry, size_t index, BootstrapData *data, size_t *room, Error *error) {
    if (streq(entry->text, "default")) {
        string_list_add(&data->notes, "the user \"default\" is skipped: the host keeps the users that it has");
        return 0;
    }
    if (entry->kind == YAML_KIND_SCALAR) {
        cloud_config_add_scalar(entry, "name", entry->text);
        entry->kind = YAML_KIND_MAPPING;
    }
    if (entry->kind != YAML_KIND_MAPPING)
        return yaml_tree_error(error, entry, "each entry of users must be a name or a mapping");
    cloud_config_drop_empty_values(entry, NULL);
    FOR_EACH(value, &entry->children) {
        int r = normalize_value(value, &data->notes, room, error);
        if (r < 0)
            return r;
    }

    UserStep *user = &bootstrap_data_add_step(data, STEP_USER, xasprintf("users[%zu]", index))->user;
    *user = (UserStep){.lock_passwd = true, .create_groups = true};
    return yaml_schema_load(&user_step_schema, entry, UNKNOWN_KEYS_REFUSED, user, error)
               ?: check_user(entry, user, error);
}

int cloud_config_read_users(YamlNode *list, BootstrapData *data, Error *error) {
    size_t room = YAML_MAX_NODES;
    int r = cloud_config_make_list(list, ", ", &room, error) ?: bootstrap_data_check_list(list, error);
    for (size_t i = 0; r >= 0 && i < list->children.count; i++)
        r = read_user(&list->children.items[i], i, data, &room, error);
    return r;
}
