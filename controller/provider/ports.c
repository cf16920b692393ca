#include "controller/provider/ports.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "controller/provider/address.h"
#include "controller/provider/matching.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

/* An interface on one of the cluster's networks, or, with no network, the interface as such. It borrows its text. */
typedef struct PortOffer {
    const char *network;
    HostAddress nic;
    bool withheld;
} PortOffer;

typedef struct PortSearch {
    const Demand *demand;
    LIST_OF(PortOffer) offers;
} PortSearch;

static void offer_port(PortSearch *search, const char *network, const HostAddress *nic) {
    if (!nic->interface || address_is_floating(nic, search->demand->endpoint))
        return;
    FOR_EACH(offer, &search->offers)
        if (streq(offer->network, network) && streq(offer->nic.interface, nic->interface))
            return;
    *LIST_APPEND(&search->offers) = (PortOffer){network, *nic};
}

static void gather_ports(PortSearch *search, const Report *report) {
    FOR_EACH(address, &report->status.addresses) {
        offer_port(search, NULL, address);
        FOR_EACH(network, &search->demand->cluster->networks)
            if (cidr_contains(network->cidr, address->address))
                offer_port(search, network->name, address);
    }
    FOR_EACH(nic, &report->inventory.nics)
        if (!nic->carrier.known || nic->carrier.value)
            offer_port(search, NULL,
                       &(HostAddress){.interface = nic->name, .mac = nic->mac, .speed_mbps = nic->speed_mbps});
}

static bool port_suits(size_t request, size_t offer_index, const void *context) {
    const PortSearch *search = context;
    const PortIntent *port = &search->demand->spec->ports.items[request];
    const PortOffer *offer = &search->offers.items[offer_index];
    return !offer->withheld && streq(port->network, offer->network) && offer->nic.speed_mbps >= port->min_speed_mbps &&
           (!port->interface || fnmatch(port->interface, offer->nic.interface, 0) == 0);
}

/* Withholds the interfaces that ports with a network got from ports without one. Returns whether any was shared. */
static bool withhold_network_interfaces(PortSearch *search, const size_t *chosen) {
    for (size_t request = 0; request < search->demand->spec->ports.count; request++) {
        const PortOffer *taken = &search->offers.items[chosen[request]];
        FOR_EACH(offer, &search->offers)
            if (taken->network && !offer->network && streq(offer->nic.interface, taken->nic.interface))
                offer->withheld = true;
    }
    for (size_t request = 0; request < search->demand->spec->ports.count; request++)
        if (search->offers.items[chosen[request]].withheld)
            return true;
    return false;
}

static char *describe_missing_port(const Demand *demand, const PortIntent *port) {
    AUTO(free) char *name = demand_port_name(demand, port);
    Buffer text = {0};
    buffer_printf(&text, "no interface for port %s", name);
    if (port->network)
        buffer_printf(&text, ", with an address in network %s", port->network);
    if (port->interface)
        buffer_printf(&text, ", called %s", port->interface);
    if (port->min_speed_mbps)
        buffer_printf(&text, ", of at least %" PRId64 " Mb/s", port->min_speed_mbps);
    return buffer_take(&text);
}

char *ports_resolve(const Demand *demand, const Report *report, Assignment *assignment) {
    size_t wanted = demand->spec->ports.count;
    if (wanted == 0)
        return NULL;
    PortSearch search = {demand};
    gather_ports(&search, report);
    AUTO(free) PortOffer *offers = search.offers.items;

    const Matching matching = {wanted, search.offers.count, port_suits, &search};
    AUTO(free) size_t *chosen = NULL;
    size_t met = matching_solve(&matching, &chosen);
    while (met == wanted && withhold_network_interfaces(&search, chosen)) {
        free(chosen);
        met = matching_solve(&matching, &chosen);
    }
    if (met < wanted || !offers)
        return describe_missing_port(demand, &demand->spec->ports.items[met]);

    for (size_t request = 0; request < wanted; request++) {
        const HostAddress *nic = &offers[chosen[request]].nic;
        *LIST_APPEND(&assignment->ports) = (ResolvedPort){
            .name = demand_port_name(demand, &demand->spec->ports.items[request]),
            .interface = xstrdup(nic->interface),
            .mac = xstrdup(nic->mac),
            .address = xstrdup(nic->address),
            .prefix_length = nic->prefix_length,
        };
    }
    return NULL;
}
