#include "agent/leftovers/network.h"

#include "agent/inventory/netlink.h"

#include <inttypes.h>
#include <linux/fib_rules.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter_ipv4/ip_tables.h>
#include <stdio.h>
#include <zlib.h>

#include "lib/base/file.h"

#define MAX_KEYS 4

/* One kind of entry in the kernel's tables. */
typedef struct Aspect {
    const char *name;
    int bus;
    uint16_t request;
    size_t fixed_bytes;
    bool (*counts)(const void *fixed); /* NULL if all do */
    uint16_t keys[MAX_KEYS];           /* the attributes that tell entries apart; ends with 0 */
} Aspect;

typedef struct Digest {
    const Aspect *aspect;
    uint64_t sum; /* so that the order does not matter, and a router's million routes take no memory */
} Digest;

static bool is_static_address(const void *fixed) {
    const struct ifaddrmsg *address = fixed;
    return (address->ifa_flags & IFA_F_PERMANENT) && address->ifa_scope != RT_SCOPE_LINK;
}

static bool is_added_route(const void *fixed) {
    const struct rtmsg *route = fixed;
    return route->rtm_protocol != RTPROT_KERNEL && route->rtm_protocol != RTPROT_RA &&
           route->rtm_protocol != RTPROT_DHCP && !(route->rtm_flags & RTM_F_CLONED);
}

static const Aspect aspects[] = {
    {"interfaces", NETLINK_ROUTE, RTM_GETLINK, sizeof(struct ifinfomsg), NULL, {IFLA_IFNAME}},
    {"addresses", NETLINK_ROUTE, RTM_GETADDR, sizeof(struct ifaddrmsg), is_static_address, {IFA_ADDRESS, IFA_LABEL}},
    {"routes", NETLINK_ROUTE, RTM_GETROUTE, sizeof(struct rtmsg), is_added_route, {RTA_TABLE, RTA_DST, RTA_GATEWAY}},
    {"routing rules", NETLINK_ROUTE, RTM_GETRULE, sizeof(struct fib_rule_hdr), NULL, {FRA_TABLE, FRA_PRIORITY}},
    /* A rule's own text has counters in it. */
    {"nftables rules",
     NETLINK_NETFILTER,
     NFNL_SUBSYS_NFTABLES << 8 | NFT_MSG_GETRULE,
     sizeof(struct nfgenmsg),
     NULL,
     {NFTA_RULE_TABLE, NFTA_RULE_CHAIN}},
};

static void add_entry(const struct nlmsghdr *message, void *userdata) {
    Digest *digest = userdata;
    const Aspect *aspect = digest->aspect;
    if (aspect->counts && !aspect->counts(mnl_nlmsg_get_payload(message)))
        return;
    uLong checksum = 1;
    for (const uint16_t *key = aspect->keys; *key; key++) {
        const struct nlattr *attribute = netlink_find(message, aspect->fixed_bytes, *key);
        if (attribute)
            checksum = crc32(checksum, mnl_attr_get_payload(attribute), mnl_attr_get_payload_len(attribute));
    }
    digest->sum += checksum;
}

/* The two families' requests have the same number and the same layout. */
static uint64_t count_legacy_rules(const char *table_list, int family, int level) {
    AUTO(free) char *text = file_read_trimmed(table_list);
    AUTO(string_list_clear) StringList tables = string_list_split(text ?: "", "\n");
    AUTO(close) int fd = tables.count > 0 ? socket(family, SOCK_RAW | SOCK_CLOEXEC, IPPROTO_RAW) : -1;
    uint64_t count = 0;
    FOR_EACH(table, &tables) {
        struct ipt_getinfo info = {0};
        snprintf(info.name, sizeof info.name, "%s", *table);
        /* An empty table has an entry for each built-in chain's policy, and one to end it. */
        if (getsockopt(fd, level, IPT_SO_GET_INFO, &info, &(socklen_t){sizeof info}) == 0)
            count += info.num_entries - (unsigned)__builtin_popcount(info.valid_hooks) - 1;
    }
    return count;
}

static void set_digest(StringMap *digests, const char *name, uint64_t value) {
    AUTO(free) char *text = xasprintf("%" PRIx64, value);
    string_map_set(digests, name, text);
}

StringMap network_digests(void) {
    StringMap digests = {0};
    FOR_EACH_IN_ARRAY(aspect, aspects) {
        Digest digest = {aspect};
        netlink_dump(aspect->bus, aspect->request, aspect->fixed_bytes, add_entry, &digest);
        set_digest(&digests, aspect->name, digest.sum);
    }
    set_digest(&digests, "iptables rules",
               count_legacy_rules("/proc/net/ip_tables_names", AF_INET, IPPROTO_IP) +
                   count_legacy_rules("/proc/net/ip6_tables_names", AF_INET6, IPPROTO_IPV6));
    return digests;
}
