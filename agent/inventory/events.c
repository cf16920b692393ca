#include "agent/inventory/events.h"

#include <net/if.h>
#include <sys/utsname.h>

#include "agent/inventory/interface.h"
#include "agent/inventory/netlink.h"
#include "agent/inventory/sysfs.h"
#include "agent/inventory/udev.h"
#include "agent/inventory/value.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define UDEV_TAG "ferrule"
#define RECEIVE_BUFFER_BYTES (4 * 1024 * 1024) /* the kernel lowers it to what we may have */
#define MAX_EVENTS_PER_TURN 256
#define KINDS_OF_PHYSICAL_LINK "dsa ipoib"

static const struct {
    const char *name;
    ScanParts parts;
} subsystems[] = {
    {"block", SCAN_DISKS},   {"nvme", SCAN_DISKS},      {"net", SCAN_NETWORK},   {"pci", SCAN_PCI | SCAN_NETWORK},
    {"cpu", SCAN_PLATFORM},  {"memory", SCAN_PLATFORM}, {"node", SCAN_PLATFORM}, {"tpm", SCAN_PLATFORM},
    {"ipmi", SCAN_PLATFORM},
};

struct InventoryEvents {
    const Inventory *known;
    const InventorySettings *settings;
    InventoryStale stale;
    void *userdata;
    struct udev *udev;
    struct udev_monitor *monitor;
    struct mnl_socket *routing;
    sd_event_source *device_source;
    sd_event_source *routing_source;
    sd_event_source *hostname_source;
};

static ScanParts parts_for_device(struct udev_device *device) {
    const char *subsystem = udev_device_get_subsystem(device);
    const char *path = udev_device_get_devpath(device);
    /* Of the virtual devices only NVMe namespaces and mappings can be, or hold, a disk. */
    if (text_after_prefix(path, "/devices/virtual/") && !text_after_prefix(path, "/devices/virtual/nvme") &&
        !text_after_prefix(path, "/devices/virtual/block/dm-") && !text_after_prefix(path, "/devices/virtual/block/md"))
        return 0;
    FOR_EACH_IN_ARRAY(row, subsystems)
        if (streq(row->name, subsystem))
            return row->parts;
    return 0;
}

static int on_device(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t flags, void *userdata) {
    InventoryEvents *events = userdata;
    ScanParts parts = 0;
    for (int i = 0; i < MAX_EVENTS_PER_TURN; i++) {
        errno = 0;
        AUTO(udev_device_unref) struct udev_device *device = udev_monitor_receive_device(events->monitor);
        if (!device && errno != ENOBUFS)
            break;
        parts |= device ? parts_for_device(device) : SCAN_EVERYTHING;
    }
    if (parts)
        events->stale(parts, events->userdata);
    return 0;
}

/* Without udevd we hear the kernel itself. With it and our rules, the kernel passes on only what they have tagged. */
static int listen_to_devices(InventoryEvents *events, sd_event *loop) {
    bool has_udevd = sysfs_exists(AT_FDCWD, "/run/udev/control");
    events->udev = must_allocate(udev_new());
    events->monitor = udev_monitor_new_from_netlink(events->udev, has_udevd ? "udev" : "kernel");
    if (!events->monitor)
        return error_code(errno);
    FOR_EACH_IN_ARRAY(row, subsystems)
        udev_monitor_filter_add_match_subsystem_devtype(events->monitor, row->name, NULL);
    if (has_udevd && sysfs_exists(AT_FDCWD, "/run/udev/tags/" UDEV_TAG))
        udev_monitor_filter_add_match_tag(events->monitor, UDEV_TAG);
    udev_monitor_set_receive_buffer_size(events->monitor, RECEIVE_BUFFER_BYTES);
    int r = udev_monitor_enable_receiving(events->monitor);
    return r < 0 ? r
                 : sd_event_add_io(loop, &events->device_source, udev_monitor_get_fd(events->monitor), EPOLLIN,
                                   on_device, events);
}

static bool is_known(const Inventory *known, const char *interface) {
    FOR_EACH(nic, &known->nics)
        if (streq(nic->name, interface))
            return true;
    FOR_EACH(address, &known->addresses)
        if (streq(address->interface, interface))
            return true;
    return false;
}

static const char *text_of(const struct nlattr *attribute) {
    return attribute && mnl_attr_validate(attribute, MNL_TYPE_NUL_STRING) >= 0 ? mnl_attr_get_str(attribute) : NULL;
}

/* Only virtual links have a kind. */
static bool link_matters(const struct nlmsghdr *message, const Inventory *known) {
    const struct ifinfomsg *link = mnl_nlmsg_get_payload(message);
    if (link->ifi_family != AF_UNSPEC) /* a bridge's news of a port */
        return false;
    const struct nlattr *info = netlink_find(message, sizeof *link, IFLA_LINKINFO);
    const struct nlattr *first = info && mnl_attr_get_payload_len(info) > 0 ? mnl_attr_get_payload(info) : NULL;
    const char *kind = first && mnl_attr_get_type(first) == IFLA_INFO_KIND ? text_of(first) : NULL;
    return !kind || word_is_among(kind, KINDS_OF_PHYSICAL_LINK) ||
           is_known(known, text_of(netlink_find(message, sizeof *link, IFLA_IFNAME)));
}

static bool address_matters(const struct nlmsghdr *message, const InventoryEvents *events) {
    const Inventory *known = events->known;
    KernelAddress address;
    char name[IF_NAMESIZE];
    return netlink_parse_address(message, &address) && if_indextoname(address.interface_index, name) &&
           (known->addresses.count == 0 || is_known(known, name) || interface_reaches_hardware(name) ||
            patterns_match(&events->settings->include_interfaces, name));
}

static bool message_matters(const struct nlmsghdr *message, const InventoryEvents *events) {
    bool about_link = message->nlmsg_type == RTM_NEWLINK || message->nlmsg_type == RTM_DELLINK;
    return about_link ? link_matters(message, events->known) : address_matters(message, events);
}

static int on_routing(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t flags, void *userdata) {
    InventoryEvents *events = userdata;
    AUTO(free) struct nlmsghdr *buffer = xmalloc(NETLINK_BUFFER_BYTES);
    bool stale = false;
    for (int i = 0; i < MAX_EVENTS_PER_TURN; i++) {
        int size = (int)mnl_socket_recvfrom(events->routing, buffer, NETLINK_BUFFER_BYTES);
        if (size < 0 && errno == EAGAIN)
            break;
        stale = stale || size < 0; /* events were lost */
        for (const struct nlmsghdr *message = buffer; !stale && mnl_nlmsg_ok(message, size);
             message = mnl_nlmsg_next(message, &size))
            stale = message_matters(message, events);
    }
    if (stale)
        events->stale(SCAN_NETWORK, events->userdata);
    return 0;
}

static int listen_to_routing(InventoryEvents *events, sd_event *loop) {
    events->routing = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (!events->routing ||
        mnl_socket_bind(events->routing, RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR, MNL_SOCKET_AUTOPID) < 0)
        return error_code(errno);
    int fd = mnl_socket_get_fd(events->routing);
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER_BYTES}, sizeof(int));
    return sd_event_add_io(loop, &events->routing_source, fd, EPOLLIN, on_routing, events);
}

/* Any pod that names itself wakes us too. */
static int on_hostname(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t flags, void *userdata) {
    InventoryEvents *events = userdata;
    struct utsname names;
    if (uname(&names) == 0 && !streq(names.nodename, events->known->os.hostname))
        events->stale(SCAN_OS, events->userdata);
    return 0;
}

static int listen_to_hostname(InventoryEvents *events, sd_event *loop) {
    AUTO(close) int fd = open("/proc/sys/kernel/hostname", O_RDONLY | O_CLOEXEC);
    int r = fd < 0 ? error_code(errno)
                   : sd_event_add_io(loop, &events->hostname_source, fd, EPOLLIN | EPOLLET, on_hostname, events);
    if (r < 0)
        return r;
    TAKE_FD(fd);
    return sd_event_source_set_io_fd_own(events->hostname_source, true);
}

static void warn_if_deaf(int result, const char *subject) {
    if (result < 0)
        log_warning("cannot listen for changes of %s, which will show only at the next rescan: %s", subject,
                    strerror(-result));
}

InventoryEvents *inventory_events_new(sd_event *loop, const Inventory *known, const InventorySettings *settings,
                                      InventoryStale stale, void *userdata) {
    InventoryEvents *events = NEW(InventoryEvents);
    *events = (InventoryEvents){known, settings, stale, userdata};
    warn_if_deaf(listen_to_devices(events, loop), "devices");
    warn_if_deaf(listen_to_routing(events, loop), "links and addresses");
    warn_if_deaf(listen_to_hostname(events, loop), "the host name");
    return events;
}

void inventory_events_free(InventoryEvents *events) {
    if (!events)
        return;
    sd_event_source_disable_unref(events->device_source);
    sd_event_source_disable_unref(events->routing_source);
    sd_event_source_disable_unref(events->hostname_source);
    udev_monitor_unref(events->monitor);
    udev_unref(events->udev);
    if (events->routing)
        mnl_socket_close(events->routing);
    free(events);
}
