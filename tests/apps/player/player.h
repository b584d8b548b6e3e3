/*
 * Plays a Vulkan program from a script on standard input.
 *
 * Most tests differ only in the order of a few commands. As scripts, they can be written next to
 * their expected counts, and the random programs run in the same way. script.py writes the scripts
 * and defines the format.
 *
 * A line holds a step's name, integers, and at most one string. A string starts with an apostrophe
 * and is percent-encoded. Objects are identified by small numbers that the script chooses.
 */
#pragma once

#include "tests/apps/kit/kit.h"

#define PLAYER_NUMBERS_MAX 512
#define PLAYER_OBJECTS_MAX 1024
#define PLAYER_QUERIES 4096
#define PLAYER_INDIRECT_SLOTS 256
/* In place of an object; in a submit it separates batches. */
#define PLAYER_NONE (-1)

struct line {
    long numbers[PLAYER_NUMBERS_MAX];
    uint32_t count, next;
    const char *text; /* or NULL */
};

enum player_query {
    PLAYER_OCCLUSION,
    PLAYER_STATISTICS,
    PLAYER_TIMESTAMP,
    PLAYER_QUERY_TYPES,
};

enum queue_role {
    QUEUE_GRAPHICS,
    QUEUE_SECOND_GRAPHICS,
    QUEUE_COMPUTE,
    QUEUE_TRANSFER,
    QUEUE_ROLES,
};

struct player {
    struct kit *kit;
    struct kit_pass passes[PLAYER_OBJECTS_MAX];
    VkPipeline pipelines[PLAYER_OBJECTS_MAX];
    VkCommandPool pools[PLAYER_OBJECTS_MAX];
    VkCommandBuffer buffers[PLAYER_OBJECTS_MAX];
    VkQueryPool queries[PLAYER_QUERY_TYPES];
    struct kit_buffer indirect;   /* VkDrawIndirectCommand slots */
    struct kit_buffer predicates; /* the words 0 and 1 */
    struct kit_buffer filled;
    VkSemaphore timeline;
    VkFence fence;
};

struct step {
    const char *name;
    void (*run)(struct player *player, struct line *line);
};

/* Each ends with an empty entry. */
extern const struct step object_steps[], command_steps[], queue_steps[];

/* Runs the script. `tables` ends with NULL; the first step of a name counts. */
void player_run(struct player *player, const struct step *const *tables);

/* Whether the line's string contains that word. */
bool line_has(const struct line *line, const char *word);
/* Each takes the line's next number, and ends the program if there is none or it is too large. */
long line_number(struct line *line);
uint32_t line_below(struct line *line, uint32_t limit);
uint32_t line_unsigned(struct line *line);
VkCommandBuffer player_buffer(const struct player *player, struct line *line);
/* NULL for PLAYER_NONE. */
const struct kit_pass *player_pass(const struct player *player, struct line *line);
const struct kit_queue *player_queue(const struct player *player, struct line *line);

/* NULL if the device has no such queue. */
const struct kit_queue *player_find_queue(const struct player *player, enum queue_role role);
