/* Cuts the body of a watch, which comes in pieces of any size, into its events. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/json.h"

#define WATCH_MAX_EVENT_BYTES (8 * 1024 * 1024)

/* Starts as {0}. */
typedef struct WatchStream {
    const char *const *unread_lists; /* see kube_body_parse() */
    Buffer partial_line;
    char *problem; /* once it is set, the rest of the stream is skipped */
    int problem_status;
} WatchStream;

/* `type` is ADDED, MODIFIED, DELETED or BOOKMARK. All is borrowed. */
typedef void (*WatchStreamEvent)(const char *type, json_t *object, const char *version, void *userdata);

void watch_stream_feed(WatchStream *stream, const char *data, size_t size, WatchStreamEvent on_event, void *userdata);
void watch_stream_clear(WatchStream *stream);
DEFINE_AUTO_CLEAR(WatchStream, watch_stream_clear)
