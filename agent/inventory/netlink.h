/* Questions to the kernel's routing code. It answers within the call that asks, so nothing here waits. */
#pragma once

#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>

#include "lib/base/list.h"

#define NETLINK_BUFFER_BYTES 32768

DEFINE_AUTO(struct mnl_socket *, mnl_socket_close)

/* The attribute of that type after a message's fixed part, or NULL. */
const struct nlattr *netlink_find(const struct nlmsghdr *message, size_t fixed_bytes, uint16_t type);

typedef void (*NetlinkAnswer)(const struct nlmsghdr *message, void *userdata);
/* Every entry of one of the kernel's tables, in all address families. */
void netlink_dump(int bus, uint16_t type, size_t fixed_bytes, NetlinkAnswer on_answer, void *userdata);

typedef struct KernelAddress {
    unsigned interface_index;
    int family;
    int prefix_length;
    uint32_t flags; /* IFA_F_* */
    char text[INET6_ADDRSTRLEN];
} KernelAddress;
typedef LIST_OF(KernelAddress) KernelAddressList;

/* False unless the message is about an address of global scope. */
bool netlink_parse_address(const struct nlmsghdr *message, KernelAddress *ret);
/* The caller frees `items`. */
KernelAddressList netlink_list_addresses(void);

/* The interface and source address that a packet for the Internet would get; zero if there is no such route. No
 * packet is sent. */
KernelAddress netlink_find_default_source(int family);

/* Allocated, or NULL. */
char *netlink_get_permanent_mac(const char *interface);
