#include "tests/simulation/controllers.h"

#include "controller/host/hosts.h"
#include "controller/operation/operations.h"
#include "controller/provider/provider.h"
#include "controller/runtime/reconciler.h"
#include "tests/simulation/network.h"

typedef struct Controller {
    sd_event loop;
    Manager *manager; /* NULL while it is down */
    Hosts *hosts;
    Operations *operations;
    Provider *provider;
    Timer crash, restart;
} Controller;

static Controller controllers[] = {{.loop.name = "controller-a"}, {.loop.name = "controller-b"}};

static void start(void *userdata) {
    static const ManagerOptions options;
    Controller *controller = userdata;
    if (controller->manager)
        return;
    trace("%s starts", controller->loop.name);
    controller->manager = manager_new(&controller->loop, &(KubeConfig){0}, &options);
    controller->manager->client->crash = &controller->crash;
    controller->hosts = hosts_new(controller->manager);
    controller->operations = operations_new(controller->manager);
    controller->provider = provider_new(controller->manager);
    reconcilers_set_leading(controller->manager, true);
}

static void stop(Controller *controller) {
    timer_stop(&controller->crash);
    timer_stop(&controller->restart);
    controller->loop.frozen_until = 0;
    if (!controller->manager)
        return;
    trace("%s dies", controller->loop.name);
    provider_free(controller->provider);
    operations_free(controller->operations);
    hosts_free(controller->hosts);
    reconcilers_free(controller->manager);
    manager_free(TAKE(controller->manager));
}

static void crash(void *userdata) {
    Controller *controller = userdata;
    stop(controller);
    timer_start(&controller->restart, chance_delay(SECONDS(16)));
}

void controllers_start(void) {
    FOR_EACH_IN_ARRAY(controller, controllers) {
        timer_init(&controller->crash, NULL, crash, controller);
        timer_init(&controller->restart, NULL, start, controller);
    }
    start(&controllers[0]);
}

void controllers_stop(void) {
    FOR_EACH_IN_ARRAY(controller, controllers) {
        stop(controller);
        timer_clear(&controller->crash);
        timer_clear(&controller->restart);
    }
}

void controllers_crash_one(void) {
    crash(&controllers[controllers[1].manager && chance(50)]);
}

void controllers_split(void) {
    start(&controllers[1]);
}

void controllers_freeze_leader(Usec duration) {
    controllers[0].loop.frozen_until = clock_monotonic() + duration;
    controllers_split();
}

/* The survivor is not restarted, so it must get over whatever it has been through. */
void controllers_heal(void) {
    size_t survivor = controllers[1].manager && chance(50);
    stop(&controllers[!survivor]);
    start(&controllers[survivor]);
}
