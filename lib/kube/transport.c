#include "lib/kube/transport.h"

#include <sys/ioctl.h>
#include <sys/param.h>

#include "lib/base/list.h"

#define SHARE_DIVISOR 4
#define SHARE_BURST SECONDS(8) /* of which a quarter can be spent at once */
#define MAX_READS_AT_ONCE 256

struct Transport {
    sd_event *loop;
    CURLM *multi;
    Timer timer;
    LIST_OF(sd_event_source *) sockets;
    TransferEnded ended;
    bool has_closed_socket;
    Timer rest;
    Usec read_interval;
    bool has_limited_share;
    Usec paid_until; /* when the time spent so far will have been its share */
};

static void enable_sockets(Transport *transport, int enabled) {
    FOR_EACH(source, &transport->sockets)
        sd_event_source_set_enabled(*source, enabled);
}

static void end_rest(void *userdata) {
    Transport *transport = userdata;
    timer_stop(&transport->rest);
    enable_sockets(transport, SD_EVENT_ON);
}

static void rest_for(Transport *transport, Usec duration) {
    enable_sockets(transport, SD_EVENT_OFF);
    timer_start(&transport->rest, duration);
}

void transport_set_read_interval(Transport *transport, Usec interval) {
    if (transport->read_interval && !interval)
        end_rest(transport);
    transport->read_interval = interval;
}

void transport_limit_share(Transport *transport) {
    transport->has_limited_share = true;
}

static Usec share_debt(const Transport *transport, Usec now) {
    return transport->paid_until > now + SHARE_BURST ? transport->paid_until - now - SHARE_BURST : 0;
}

void transport_charge(Transport *transport, Usec spent) {
    if (!transport->has_limited_share)
        return;
    Usec now = clock_monotonic();
    transport->paid_until = MAX(transport->paid_until, now - spent) + spent * SHARE_DIVISOR;
    Usec debt = share_debt(transport, now);
    if (debt)
        rest_for(transport, debt);
}

static bool has_unread_bytes(int fd) {
    int count;
    return ioctl(fd, FIONREAD, &count) == 0 && count > 0;
}

static void drive(Transport *transport, curl_socket_t fd, int action) {
    int count;
    Usec start = clock_monotonic();
    curl_multi_socket_action(transport->multi, fd, action, &count);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Having given up on one of a name's addresses, libcurl 7.88 asks for no wake-up to try the next. */
    while (TAKE(transport->has_closed_socket)) {
        CURL_IGNORE_DEPRECATION(curl_multi_socket_all(transport->multi, &count);)
    }
#endif
    transport_charge(transport, clock_monotonic() - start);
    for (const CURLMsg *message; (message = curl_multi_info_read(transport->multi, &count));)
        if (message->msg == CURLMSG_DONE)
            transport->ended(message->easy_handle, message->data.result);
}

static int on_ready(UNUSED sd_event_source *source, int fd, uint32_t events, void *userdata) {
    /* On an error or a hang-up, reading gives libcurl the last data and the cause. */
    int action = events & (EPOLLIN | EPOLLERR | EPOLLHUP) ? CURL_CSELECT_IN : 0;
    Transport *transport = userdata;
    drive(transport, fd, action | (events & EPOLLOUT ? CURL_CSELECT_OUT : 0));
    for (int reads = 0; transport->read_interval && reads < MAX_READS_AT_ONCE; reads++) {
        if (!has_unread_bytes(fd)) {
            rest_for(transport, transport->read_interval);
            break;
        }
        drive(transport, fd, CURL_CSELECT_IN);
    }
    return 0;
}

/* With more to read, libcurl asks to be called again at once, which would get round the share. */
static void on_timer(void *userdata) {
    Transport *transport = userdata;
    Usec debt = share_debt(transport, clock_monotonic());
    if (debt)
        timer_start(&transport->timer, debt);
    else
        drive(transport, CURL_SOCKET_TIMEOUT, 0);
}

static int set_socket(UNUSED CURL *handle, curl_socket_t fd, int wanted, void *userdata, UNUSED void *socket_data) {
    Transport *transport = userdata;
    uint32_t events = (wanted & CURL_POLL_IN ? EPOLLIN : 0) | (wanted & CURL_POLL_OUT ? EPOLLOUT : 0);
    FOR_EACH(source, &transport->sockets) {
        if (sd_event_source_get_io_fd(*source) != fd)
            continue;
        if (wanted != CURL_POLL_REMOVE) {
            sd_event_source_set_io_events(*source, events);
            return 0;
        }
        transport->has_closed_socket = true;
        sd_event_source_disable_unref(*source);
        LIST_DELETE(&transport->sockets, (size_t)(source - transport->sockets.items));
        return 0;
    }

    /* If this fails, the transfer ends at its deadline; returning -1 would wreck the multi handle. */
    sd_event_source *added;
    if (wanted != CURL_POLL_REMOVE && sd_event_add_io(transport->loop, &added, fd, events, on_ready, transport) >= 0)
        *LIST_APPEND(&transport->sockets) = added;
    return 0;
}

static int set_timer(UNUSED CURLM *multi, long milliseconds, void *userdata) {
    Transport *transport = userdata;
    if (milliseconds < 0)
        timer_stop(&transport->timer);
    else
        timer_start(&transport->timer, MILLISECONDS(milliseconds));
    return 0;
}

static void open_multi(Transport *transport) {
    transport->multi = must_allocate(curl_multi_init());
    curl_multi_setopt(transport->multi, CURLMOPT_SOCKETFUNCTION, set_socket);
    curl_multi_setopt(transport->multi, CURLMOPT_SOCKETDATA, transport);
    curl_multi_setopt(transport->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(transport->multi, CURLMOPT_TIMERDATA, transport);
}

static void close_multi(Transport *transport) {
    curl_multi_cleanup(transport->multi);
    FOR_EACH(source, &transport->sockets)
        sd_event_source_disable_unref(*source);
    free(TAKE(transport->sockets).items);
    timer_stop(&transport->timer);
}

Transport *transport_new(sd_event *loop, TransferEnded ended) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) /* calls are counted */
        abort();
    Transport *transport = NEW(Transport);
    *transport = (Transport){.loop = loop, .ended = ended};
    timer_init(&transport->timer, loop, on_timer, transport);
    timer_init(&transport->rest, loop, end_rest, transport);
    open_multi(transport);
    return transport;
}

void transport_add(Transport *transport, CURL *handle) {
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, 30L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, 10L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* else giving up on a name's lookup waits for it */
#endif
    transport_set_read_interval(transport, 0);
    curl_multi_add_handle(transport->multi, handle);
}

void transport_remove(Transport *transport, CURL *handle) {
    curl_multi_remove_handle(transport->multi, handle);
}

void transport_reset(Transport *transport) {
    close_multi(transport);
    open_multi(transport);
}

void transport_free(Transport *transport) {
    close_multi(transport);
    timer_clear(&transport->timer);
    timer_clear(&transport->rest);
    free(transport);
    curl_global_cleanup();
}
