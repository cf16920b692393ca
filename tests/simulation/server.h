/* The model of a server: its disk, the runner that works through a bootstrap or a release, and its kubelet. */
#pragma once

#include "agent/orders/decision.h"
#include "tests/simulation/scheduler.h"

#define MAX_SERVERS 3

typedef struct Agent Agent;
typedef struct Server Server;
typedef void (*RunnerStep)(Server *server);

struct Server {
    const char *name;      /* also its host's, its user's and its Node's */
    const char *node_name; /* what its agent claims */
    char *boot_id;
    int boots;
    bool powered, healthy, joined;
    bool joined_by_hand;

    Record record;
    StringList released;

    RunnerStep runner; /* its next step; NULL if there is no runner */
    char *job_id, *job_data;
    Agent *agent; /* NULL while it is down */
    Timer runner_timer, kubelet_timer, start_timer;
};

typedef LIST_OF(Server) ServerList;
extern ServerList servers;

typedef struct AgentOperations {
    Agent *(*start)(Server *server);
    void (*nudge)(Agent *agent); /* these two take NULL */
    void (*stop)(Agent *agent);
} AgentOperations;

void servers_create(size_t count, const AgentOperations *operations);
void servers_destroy(void);
Server *servers_find(const char *name);

/* Borrows from the server. */
Records server_records(const Server *server, const char *id);
void server_mark_released(Server *server, const char *id);

/* `data` names the Secret that it came from. */
void server_start_bootstrap(Server *server, const char *id, const char *data);
void server_start_release(Server *server, const char *id);
void server_stop_bootstrap(Server *server);

void server_join_by_hand(Server *server);
void server_record_adoption(Server *server, const char *id);

void server_reboot(Server *server, Usec off_for);
void server_crash_agent(Server *server);
/* Powers it on, fixes what is broken, and has its kubelet register again. */
void server_heal(Server *server);

/* A Node that `true_server`, which need not exist, has registered. */
json_t *server_new_node(const char *name, const char *true_server, const char *boot_id);
