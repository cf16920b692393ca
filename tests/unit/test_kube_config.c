#include "tests/unit/unit.h"

#include "lib/base/file.h"
#include "lib/kube/config.h"
#include "lib/kube/request.h"

static char *kubeconfig(const char *cluster, const char *user) {
    return xasprintf("current-context: c\n"
                     "contexts: [{name: c, context: {cluster: k, user: u}}]\n"
                     "clusters: [{name: k, cluster: {%s}}]\n"
                     "users: [{name: u, user: {%s}}]\n",
                     cluster, user);
}

TEST(settings_take_their_usual_form) {
    AUTO(free) char *text = kubeconfig("server: 'api.test:6443/prefix/', tls-server-name: API.test, proxy-url: "
                                       "'socks5://p.test:1080', insecure-skip-tls-verify: false, extensions: []",
                                       "token: abc, username: '', exec: null");
    AUTO(kube_config_clear) KubeConfig config = {0};
    assert_int_equal(kube_config_parse_untrusted("f", text, strlen(text), &config, NULL), 0);
    json_auto_t *json = schema_encode(&kube_config_schema, &config);
    assert_json(json, "{'server': 'https://api.test:6443/prefix', 'tlsServerName': 'api.test', 'token': 'abc',"
                      " 'proxyURL': 'socks5h://p.test:1080', 'namespace': 'default'}");
}

TEST(what_is_unsafe_or_wrong_is_refused_by_line) {
    static const struct {
        const char *cluster, *user, *message;
    } cases[] = {
        {"", "", "f:3: the cluster has no server"},
        {"server: 'http://a'", "", "f:3: server: only https is allowed, not http"},
        {"server: 'https://a b'", "", "f:3: server: not a URL"},
        {"server: a, insecure-skip-tls-verify: true", "", "f:3: insecure-skip-tls-verify is refused"},
        {"server: a, certificate-authority-data: '!'", "", "f:3: certificate-authority-data: not valid base64"},
        {"server: a, certificate-authority-data: aGk=", "", "f:3: certificate-authority-data holds no PEM certificate"},
        {"server: a, proxy-url: 'socks5://localhost/run/some.sock'", "", "f:3: proxy-url: not a URL"},
        {"server: a, tls-server-name: a/b", "", "f:3: tls-server-name: not a host name"},
        {"server: a", "token: \"a\\r\\nX-Header: b\"", "f:4: the token holds a blank, a line break"},
        {"server: a", "as: admin", "f:4: as is not supported"},
        {"server: a, certificate-authority: ca.crt", "", "f:3: certificate-authority is refused"},
        {"server: a", "tokenFile: token", "f:4: tokenFile is refused"},
        {"server: a", "client-key: key", "f:4: client-key is refused"},
        {"server: a", "exec: {command: 'true'}", "f:4: exec is refused: a kubeconfig from a Secret may name no file"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        Error error;
        AUTO(free) char *text = kubeconfig(each->cluster, each->user);
        AUTO(kube_config_clear) KubeConfig config = {0};
        assert_int_equal(kube_config_parse_untrusted("f", text, strlen(text), &config, &error), -EINVAL);
        assert_contains(error.message, each->message);
    }
}

TEST(text_that_will_be_copied_names_no_relative_path) {
    static const struct {
        const char *user, *message;
    } cases[] = {
        {"tokenFile: token", "stdin:4: a path must be absolute, because the file is copied"},
        {"exec: {apiVersion: v1, command: ./login}", "stdin:4: a path must be absolute"},
        {"tokenFile: /absent/token", "stdin:4: tokenFile: /absent/token"},
        {"exec: {apiVersion: v1, command: login}", NULL},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        Error error;
        AUTO(free) char *text = kubeconfig("server: a", each->user);
        AUTO(kube_config_clear) KubeConfig config = {0};
        assert_int_equal(kube_config_parse("stdin", text, strlen(text), &config, &error), each->message ? -EINVAL : 0);
        if (each->message)
            assert_contains(error.message, each->message);
    }
}

TEST(several_files_merge_and_the_first_wins) {
    static const char first[] = "contexts: [{name: c, context: {cluster: k, namespace: metal}}]\n";
    static const char second[] =
        "{\"current-context\": \"c\", \"clusters\": [{\"name\": \"k\", \"cluster\": {\"server\": "
        "\"https://b\"}}], \"contexts\": [{\"name\": \"c\", \"context\": {\"cluster\": \"x\"}},"
        " {\"name\": \"d\", \"context\": {\"cluster\": \"k\", \"namespace\": \"other\"}}]}";
    assert_int_equal(file_write_durably("first.kubeconfig", first, strlen(first), 0600, NULL), 0);
    assert_int_equal(file_write_durably("second.kubeconfig", second, strlen(second), 0600, NULL), 0);
    setenv("KUBECONFIG", "absent:first.kubeconfig::second.kubeconfig", true);

    AUTO(kube_config_clear) KubeConfig current = {0};
    AUTO(kube_config_clear) KubeConfig chosen = {0};
    int r = kube_config_load(NULL, NULL, &current, NULL) ?: kube_config_load(NULL, "d", &chosen, NULL);
    unlink("first.kubeconfig");
    unlink("second.kubeconfig");
    assert_int_equal(r, 0);
    assert_text(current.server, "https://b");
    assert_text(current.namespace, "metal");
    assert_text(chosen.namespace, "other");
    assert_int_equal(kube_config_load("absent", NULL, &chosen, NULL), -ENOENT);
}

TEST(a_name_stays_a_name_in_a_path) {
    static const KubeKind kind = {"example.test/v1", "Thing", "things", .namespaced = true};
    static const char *const refused[] = {NULL, "", "..", "a/status", "a%2Fb"};
    HttpRequest http = {0};
    FOR_EACH_IN_ARRAY(name, refused)
        assert_int_equal(
            http_request_init(&http, &(KubeRequest){KUBE_DELETE, &kind, "ns", *name}, &(RequestManner){"us"}, NULL),
            -EINVAL);

    assert_int_equal(http_request_init(&http, &(KubeRequest){KUBE_APPLY, &kind, "ns", "a?b#", "status"},
                                       &(RequestManner){"us"}, NULL),
                     0);
    assert_text(http.path, "/apis/example.test/v1/namespaces/ns/things/a%3Fb%23/status?fieldManager=us&force=true");
    http_request_clear(&http);
}

TEST(a_strict_client_has_its_writes_validated) {
    static const KubeKind kind = {"v1", "Node", "nodes"};
    for (KubeVerb verb = 0; verb < KUBE_VERB_COUNT; verb++) {
        HttpRequest http;
        assert_int_equal(
            http_request_init(&http, &(KubeRequest){verb, &kind, NULL, "n"}, &(RequestManner){"us", true}, NULL), 0);
        assert_int_equal(strstr(http.path, "fieldValidation=Strict") != NULL, verb != KUBE_GET && verb != KUBE_DELETE);
        http_request_clear(&http);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_take_their_usual_form),
        cmocka_unit_test(what_is_unsafe_or_wrong_is_refused_by_line),
        cmocka_unit_test(text_that_will_be_copied_names_no_relative_path),
        cmocka_unit_test(several_files_merge_and_the_first_wins),
        cmocka_unit_test(a_name_stays_a_name_in_a_path),
        cmocka_unit_test(a_strict_client_has_its_writes_validated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
