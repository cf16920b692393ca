#include "lib/kube/watch_stream.h"

#include "lib/base/text.h"
#include "lib/kube/body.h"
#include "lib/kube/request.h"

static void give_up(WatchStream *stream, json_int_t status, char *problem) {
    stream->problem_status = status >= 400 && status < 600 ? (int)status : 500;
    stream->problem = problem;
}

static void read_line(WatchStream *stream, WatchStreamEvent on_event, void *userdata) {
    Error error;
    json_auto_t *event = NULL;
    if (kube_body_parse(&stream->partial_line, stream->unread_lists, &event, &error) < 0) {
        give_up(stream, 500, xasprintf("a watch event is %s", error.message));
        return;
    }

    const char *type = json_text_at(event, "type");
    json_t *object = json_at(event, "object");
    const char *version = json_text_at(object, "metadata.resourceVersion");
    if (streq(type, "ERROR")) {
        give_up(stream, json_integer_value(json_at(object, "code")), NULL);
        stream->problem = kube_status_describe(stream->problem_status, object);
    } else if (!type || !version) {
        give_up(stream, 500, xstrdup("a watch event lacks its type or its resourceVersion"));
    } else {
        on_event(type, object, version, userdata);
    }
}

void watch_stream_feed(WatchStream *stream, const char *data, size_t size, WatchStreamEvent on_event, void *userdata) {
    while (size > 0 && !stream->problem) {
        const char *line_end = memchr(data, '\n', size);
        size_t length = line_end ? (size_t)(line_end - data) + 1 : size;
        if (stream->partial_line.size + length > WATCH_MAX_EVENT_BYTES) {
            give_up(stream, 500, xstrdup("a watch event is larger than the limit of 8 MiB"));
            return;
        }
        buffer_append(&stream->partial_line, data, length);
        data += length;
        size -= length;
        if (line_end)
            read_line(stream, on_event, userdata);
    }
}

void watch_stream_clear(WatchStream *stream) {
    buffer_clear(&stream->partial_line);
    free(TAKE(*stream).problem);
}
