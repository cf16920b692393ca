/* libcurl's multi interface on an sd-event loop. Transfers share one HTTP/2 connection where the server allows. */
#pragma once

#include <curl/curl.h>

#include "lib/base/loop.h"

typedef struct Transport Transport;
/* Runs outside libcurl. It must remove the transfer, and may reset the transport but not free it. */
typedef void (*TransferEnded)(CURL *handle, CURLcode result);

Transport *transport_new(sd_event *loop, TransferEnded ended);
void transport_add(Transport *transport, CURL *handle);
void transport_remove(Transport *transport, CURL *handle);
/* Leaves the sockets unread for that long whenever they have been emptied. A new transfer sets it back to 0. */
void transport_set_read_interval(Transport *transport, Usec interval);
/* From now on the sockets are left unread whenever reading, and what transport_charge() adds, has had more than a
 * quarter of the time. */
void transport_limit_share(Transport *transport);
void transport_charge(Transport *transport, Usec spent);
/* Closes every connection. Remove all transfers before either of these. */
void transport_reset(Transport *transport);
void transport_free(Transport *transport);
