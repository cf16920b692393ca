#include "agent/inventory/netlink.h"

#include <arpa/inet.h>
#include <net/if.h>

#include "agent/inventory/value.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define MAX_DUMPS 4

typedef union Request {
    struct nlmsghdr header;
    char bytes[128];
} Request;

const struct nlattr *netlink_find(const struct nlmsghdr *message, size_t fixed_bytes, uint16_t type) {
    const struct nlattr *attribute;
    mnl_attr_for_each(attribute, message, fixed_bytes)
        if (mnl_attr_get_type(attribute) == type)
            return attribute;
    return NULL;
}

/* Returns the zeroed fixed part. */
static void *start_request(Request *request, uint16_t type, uint16_t flags, size_t fixed_bytes) {
    *request = (Request){.bytes = {0}};
    struct nlmsghdr *header = mnl_nlmsg_put_header(request->bytes);
    header->nlmsg_type = type;
    header->nlmsg_flags = NLM_F_REQUEST | flags;
    return mnl_nlmsg_put_extra_header(header, fixed_bytes);
}

/* Not mnl_cb_run(), which gives up on a dump during which any interface came or went. Among busy pods none might
 * ever end. */
static void ask(int bus, const Request *request, NetlinkAnswer on_answer, void *userdata) {
    AUTO(mnl_socket_close) struct mnl_socket *socket = mnl_socket_open2(bus, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (!socket || mnl_socket_sendto(socket, request, request->header.nlmsg_len) < 0)
        return;
    AUTO(free) struct nlmsghdr *buffer = xmalloc(NETLINK_BUFFER_BYTES);
    for (int size; (size = (int)mnl_socket_recvfrom(socket, buffer, NETLINK_BUFFER_BYTES)) > 0;)
        for (const struct nlmsghdr *answer = buffer; mnl_nlmsg_ok(answer, size); answer = mnl_nlmsg_next(answer, &size))
            if (answer->nlmsg_type >= NLMSG_MIN_TYPE)
                on_answer(answer, userdata);
}

void netlink_dump(int bus, uint16_t type, size_t fixed_bytes, NetlinkAnswer on_answer, void *userdata) {
    Request request;
    start_request(&request, type, NLM_F_DUMP, fixed_bytes);
    ask(bus, &request, on_answer, userdata);
}

static bool format_address(const struct nlattr *attribute, KernelAddress *address) {
    size_t size = address->family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    return attribute && mnl_attr_get_payload_len(attribute) == size &&
           inet_ntop(address->family, mnl_attr_get_payload(attribute), address->text, sizeof address->text);
}

bool netlink_parse_address(const struct nlmsghdr *message, KernelAddress *ret) {
    const struct ifaddrmsg *fixed = mnl_nlmsg_get_payload(message);
    if (mnl_nlmsg_get_payload_len(message) < sizeof *fixed || fixed->ifa_scope != RT_SCOPE_UNIVERSE)
        return false;
    *ret = (KernelAddress){fixed->ifa_index, fixed->ifa_family, fixed->ifa_prefixlen, fixed->ifa_flags};
    /* On a point-to-point link, IFA_ADDRESS is the other end's. */
    return format_address(
        netlink_find(message, sizeof *fixed, IFA_LOCAL) ?: netlink_find(message, sizeof *fixed, IFA_ADDRESS), ret);
}

typedef struct AddressDump {
    KernelAddressList addresses;
    bool was_disturbed;
} AddressDump;

static void on_address(const struct nlmsghdr *message, void *userdata) {
    AddressDump *dump = userdata;
    KernelAddress address;
    dump->was_disturbed |= message->nlmsg_flags & NLM_F_DUMP_INTR;
    if (netlink_parse_address(message, &address))
        *LIST_APPEND(&dump->addresses) = address;
}

/* A dump during which an interface goes can skip another's addresses, and no event tells of that. So it is repeated,
 * and if none is undisturbed, all count together. */
KernelAddressList netlink_list_addresses(void) {
    KernelAddressList all = {0};
    for (int i = 0; i < MAX_DUMPS; i++) {
        AddressDump dump = {0};
        netlink_dump(NETLINK_ROUTE, RTM_GETADDR, sizeof(struct ifaddrmsg), on_address, &dump);
        if (!dump.was_disturbed) {
            free(all.items);
            return dump.addresses;
        }
        FOR_EACH(address, &dump.addresses)
            *LIST_APPEND(&all) = *address;
        free(dump.addresses.items);
    }
    return all;
}

static void on_route(const struct nlmsghdr *message, void *userdata) {
    KernelAddress *source = userdata;
    const struct nlattr *interface = netlink_find(message, sizeof(struct rtmsg), RTA_OIF);
    if (interface)
        source->interface_index = mnl_attr_get_u32(interface);
    format_address(netlink_find(message, sizeof(struct rtmsg), RTA_PREFSRC), source);
}

/* One look-up, for an address that is in no one's use, where a dump could hold a router's million routes. */
KernelAddress netlink_find_default_source(int family) {
    struct in6_addr destination;
    size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof destination;
    inet_pton(family, family == AF_INET ? "192.88.99.1" : "2000::1", &destination);

    Request request;
    struct rtmsg *route = start_request(&request, RTM_GETROUTE, 0, sizeof *route);
    route->rtm_family = (unsigned char)family;
    route->rtm_dst_len = (unsigned char)(size * 8);
    mnl_attr_put(&request.header, RTA_DST, size, &destination);
    KernelAddress source = {.family = family};
    ask(NETLINK_ROUTE, &request, on_route, &source);
    return source;
}

static void on_link(const struct nlmsghdr *message, void *userdata) {
    const struct nlattr *address = netlink_find(message, sizeof(struct ifinfomsg), IFLA_PERM_ADDRESS);
    for (size_t i = 0; address && i < mnl_attr_get_payload_len(address); i++)
        buffer_printf(userdata, "%s%02x", i > 0 ? ":" : "", ((const uint8_t *)mnl_attr_get_payload(address))[i]);
}

char *netlink_get_permanent_mac(const char *interface) {
    if (strlen(interface) >= IF_NAMESIZE)
        return NULL;
    Request request;
    start_request(&request, RTM_GETLINK, 0, sizeof(struct ifinfomsg));
    mnl_attr_put_strz(&request.header, IFLA_IFNAME, interface);
    AUTO(buffer_clear) Buffer mac = {0};
    ask(NETLINK_ROUTE, &request, on_link, &mac);
    return inventory_mac(mac.data);
}
