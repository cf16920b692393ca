#include "lib/kube/queue.h"

#include <sys/queue.h>

#include "lib/base/map.h"
#include "lib/base/random.h"

#define FIRST_BACKOFF MILLISECONDS(50)
#define LONGEST_BACKOFF SECONDS(30)

typedef struct Item {
    Queue *queue;
    char *key;
    bool wanted; /* it is in line, or will be when its work ends */
    bool taken;
    unsigned failures;
    Timer timer;
    STAILQ_ENTRY(Item) siblings;
} Item;

struct Queue {
    sd_event *loop;
    TimerCallback wake;
    void *userdata;
    Map items;
    STAILQ_HEAD(, Item) line;
    size_t depth;
};

static void item_free(Item *item) {
    timer_clear(&item->timer);
    free(item->key);
    free(item);
}

static void join_line(Item *item) {
    Queue *queue = item->queue;
    STAILQ_INSERT_TAIL(&queue->line, item, siblings);
    queue->depth++;
    queue->wake(queue->userdata);
}

static void want(void *userdata) {
    Item *item = userdata;
    if (item->wanted)
        return;
    item->wanted = true;
    timer_stop(&item->timer);
    if (!item->taken)
        join_line(item);
}

Queue *queue_new(sd_event *loop, TimerCallback wake, void *userdata) {
    Queue *queue = NEW(Queue);
    *queue = (Queue){.loop = loop, .wake = wake, .userdata = userdata};
    STAILQ_INIT(&queue->line);
    return queue;
}

void queue_free(Queue *queue) {
    MAP_FOR_EACH(entry, &queue->items)
        item_free(entry->value);
    map_clear(&queue->items);
    free(queue);
}

void queue_add(Queue *queue, const char *key) {
    Item *item = map_get(&queue->items, key);
    if (!item) {
        item = NEW(Item);
        *item = (Item){.queue = queue, .key = xstrdup(key)};
        timer_init(&item->timer, queue->loop, want, item);
        map_put(&queue->items, key, item);
    }
    want(item);
}

size_t queue_depth(const Queue *queue) {
    return queue->depth;
}

const char *queue_take(Queue *queue) {
    Item *item = STAILQ_FIRST(&queue->line);
    if (!item)
        return NULL;
    STAILQ_REMOVE_HEAD(&queue->line, siblings);
    queue->depth--;
    item->wanted = false;
    item->taken = true;
    return item->key;
}

static void hand_back(Queue *queue, Item *item, Usec again_after) {
    item->taken = false;
    if (item->wanted)
        join_line(item);
    else if (again_after > 0)
        timer_start(&item->timer, again_after);
    else
        item_free(map_remove(&queue->items, item->key));
}

void queue_succeed(Queue *queue, const char *key, Usec again_after) {
    Item *item = map_get(&queue->items, key);
    item->failures = 0;
    hand_back(queue, item, again_after);
}

void queue_fail(Queue *queue, const char *key, Usec again_after) {
    Item *item = map_get(&queue->items, key);
    Usec backoff = random_backoff(++item->failures, FIRST_BACKOFF, LONGEST_BACKOFF);
    hand_back(queue, item, again_after > 0 && again_after < backoff ? again_after : backoff);
}
