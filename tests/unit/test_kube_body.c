/* What is kept of an API server's JSON, however it is cut into pieces. */
#include "tests/unit/unit.h"

#include "lib/api/node.h"
#include "lib/kube/body.h"
#include "lib/kube/shapes.h"

static bool collect(json_t *item, void *userdata) {
    json_array_append(userdata, item);
    return true;
}

/* The items, then the document, then the problem. Quotes are written as apostrophes. */
static json_t *read_in_pieces(KubeBodyType type, const Schema *schema, const char *quoted, size_t piece) {
    AUTO(free) char *text = text_replace(xstrdup(quoted), '\'', '"');
    json_t *found = json_array();
    AUTO(kube_body_clear) KubeBody body;
    kube_body_init(&body, type, schema, collect, found);
    for (size_t at = 0, size = strlen(text); at < size; at += piece)
        kube_body_feed(&body, text + at, piece < size - at ? piece : size - at);
    json_array_append(found, body.document);
    json_array_append_new(found, json_string(kube_body_problem(&body)));
    return found;
}

static json_t *read_body(KubeBodyType type, const Schema *schema, const char *text) {
    json_t *whole = read_in_pieces(type, schema, text, strlen(text) + 1);
    json_auto_t *cut_up = read_in_pieces(type, schema, text, strlen(text) > 4096 ? 1000 : 1);
    assert_true(json_equal(whole, cut_up));
    return whole;
}

static char *repeat(const char *before, const char *piece, size_t count, const char *after) {
    Buffer text = {0};
    buffer_append_text(&text, before);
    while (count-- > 0)
        buffer_append_text(&text, piece);
    buffer_append_text(&text, after);
    return buffer_take(&text);
}

TEST(only_what_the_struct_holds_is_kept) {
    static const char *const cases[][2] = {
        {"{'status':{'images':[{'names':['a]\\'}','\\\\']}],'nodeInfo':{'x':1,'bootID':'b','y':{}}}}",
         "[{'status':{'nodeInfo':{'bootID':'b'}}}]"},
        {" {\n'a' : 1 ,\t'spec' : { 'unschedulable' : true } , 'b' : [ ] }\r\n", "[{'spec':{'unschedulable':true}}]"},
        {"{'spec':{'taints':[{'x':1},{'x':1,'key':'k, :'},{}]}}", "[{'spec':{'taints':[{},{'key':'k, :'},{}]}}]"},
        {"{'metadata':{'labels':{'a':'1','spec':'2'},'managedFields':[{}]}}",
         "[{'metadata':{'labels':{'a':'1','spec':'2'}}}]"},
        {"{'spec':null,'status':7}", "[{'spec':null,'status':7}]"},
        {"{'kind':'Status','code':404,'message':'m','details':{}}", "[{'kind':'Status','code':404,'message':'m'}]"},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        json_auto_t *found = read_body(KUBE_BODY_OBJECT, &node_schema, (*row)[0]);
        assert_json(found, (*row)[1]);
    }
}

TEST(without_a_struct_only_the_managed_fields_go) {
    json_auto_t *found = read_body(KUBE_BODY_OBJECT, NULL,
                                   "{'metadata':{'managedFields':[1],'a':{'managedFields':2}},'b':[[],{'c':-1.5}]}");
    assert_json(found, "[{'metadata':{'a':{'managedFields':2}},'b':[[],{'c':-1.5}]}]");
}

TEST(items_and_events_come_one_by_one) {
    json_auto_t *items =
        read_body(KUBE_BODY_LIST, &node_schema,
                  "{'items':[{'kind':'A','x':1}, {'items':[{}]}],'kind':'L','metadata':{'continue':'c','x':2}}");
    assert_json(items, "[{'kind':'A'},{},{'items':[],'metadata':{'continue':'c'}}]");
    json_auto_t *events =
        read_body(KUBE_BODY_EVENTS, &node_schema, "{'type':'A','object':{'x':1}}\n{'type':'B'}\n{'ty");
    assert_json(events, "[{'type':'A','object':{}},{'type':'B'}]");
}

TEST(what_go_writes_and_jansson_refuses_is_read) {
    json_auto_t *found = read_body(KUBE_BODY_OBJECT, NULL,
                                   "{'a':{'k\\u0000\\\\u0000':[9223372036854775807,10000000000000000000],"
                                   "'n':-10000000000000000000,'t':'10000000000000000000'}}");
    assert_json(found, "[{'a':{'k\\ufffd\\\\u0000':[9223372036854775807,1e19],'n':-1e19,'t':'10000000000000000000'}}]");
}

TEST(a_field_past_a_limit_keeps_its_start_and_spoils_no_other) {
    AUTO(free) char *many = repeat("{'spec':{'taints':[{'key':'k'},", "{},", 300000, "{}],'providerID':'p'}}");
    json_auto_t *found = read_body(KUBE_BODY_OBJECT, &node_schema, many);
    const json_t *node = json_array_get(found, 0);
    assert_in_range(json_array_size(json_at(node, "spec.taints")), 5000, KUBE_MAX_FIELD_VALUES);
    assert_text(json_text_at(json_array_get(json_at(node, "spec.taints"), 0), "key"), "k");
    assert_text(json_text_at(node, "spec.providerID"), "p");
    assert_text(json_text_at(node, KUBE_CUT_FIELD_KEY), "taints");

    AUTO(free) char *long_text = repeat("{'spec':{'providerID':'", "\\',", 1 << 20, "','unschedulable':true}}");
    json_auto_t *without = read_body(KUBE_BODY_OBJECT, &node_schema, long_text);
    assert_json(without, "[{'spec':{'unschedulable':true},'ferruleCutField':'providerID'}]");

    AUTO(free) char *opened = repeat("{'object':{'metadata':{'labels':{'a':'1','b':", "[", 5000, "");
    AUTO(free) char *deep = repeat(opened, "]", 5000, ",'c':'3'},'name':'n'}}}{'type':'B'}");
    json_auto_t *events = read_body(KUBE_BODY_EVENTS, &node_schema, deep);
    assert_json(events,
                "[{'object':{'metadata':{'labels':{'a':'1'},'name':'n'},'ferruleCutField':'labels'}},{'type':'B'}]");
}

TEST(what_no_api_server_sends_is_refused) {
    AUTO(free) char *deep = repeat("", "[", 100, "");
    AUTO(free) char *endless_key = repeat("{'", "0123456789abcdef", 1 << 20, "");
    const char *const cases[][2] = {
        {"", "['not valid JSON']"},
        {"<html>", "['not valid JSON']"},
        {"{'spec':{'taints':[{'key':'k'}", "['not valid JSON']"},
        {"{'kind':'a':'b'}", "['not valid JSON']"},
        {"{{}}", "['not valid JSON']"},
        {"{'kind':nope}", "['not valid JSON']"},
        {"{}{}", "[{},'not valid JSON']"},
        {deep, "['nested deeper than the limit of 64']"},
        {endless_key, "['larger than the limit of 16 MiB']"},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        json_auto_t *found = read_body(KUBE_BODY_OBJECT, &node_schema, (*row)[0]);
        assert_json(found, (*row)[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_the_struct_holds_is_kept),
        cmocka_unit_test(without_a_struct_only_the_managed_fields_go),
        cmocka_unit_test(items_and_events_come_one_by_one),
        cmocka_unit_test(what_go_writes_and_jansson_refuses_is_read),
        cmocka_unit_test(a_field_past_a_limit_keeps_its_start_and_spoils_no_other),
        cmocka_unit_test(what_no_api_server_sends_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
