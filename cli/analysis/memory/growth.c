#include "cli/analysis/memory/growth.h"

#include "cli/analysis/memory/wording.h"
#include "cli/analysis/scopes/numbers.h"

/* docs/memory.md gives these figures. */
#define PARTS 10
#define RISING_PARTS 5
/* Further objects are only in the group of their whole type. */
#define GROUPS_MAX 4096

enum growth_end {
    END_FIRST,
    END_LAST,
    END_COUNT,
};

struct growth_group {
    enum capture_object_type type;
    bool is_named;
    const char *key; /* the name or the description */
    /* The bytes at each checkpoint less those at the one before, modulo 2^64. */
    uint64_t steps[MEMORY_CHECKPOINTS_MAX + 1];
    struct range_set held[END_COUNT];
    int64_t counts[END_COUNT];
};

void growth_search_finish(struct growth_search *search)
{
    for (size_t i = 0; i < search->groups.count; i++) {
        for (int end = 0; end < END_COUNT; end++)
            range_set_finish(&search->groups.items[i]->held[end]);
    }
    array_finish(&search->groups);
    hash_index_finish(&search->index);
    arena_finish(&search->arena);
    text_finish(&search->key);
}

static size_t part_begin(const struct memory_periods *periods, size_t part)
{
    return periods->checkpoint_count * part / PARTS;
}

/* The two checkpoints between which a finding gives its figures. */
static size_t checkpoint_of(const struct memory_periods *periods, enum growth_end end)
{
    return part_begin(periods, end == END_FIRST ? PARTS - RISING_PARTS : PARTS) - 1;
}

static size_t checkpoints_up_to(const struct memory_periods *periods, uint64_t time_ns)
{
    size_t low = 0, high = periods->checkpoint_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (periods->checkpoints[middle].time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *key_of(struct growth_search *search, const struct memory_object *object)
{
    struct text *key = &search->key;
    key->length = 0;
    if (object->name) {
        char folded[SCOPE_NAME_MAX + 1];
        name_fold(folded, object->name, NAME_ALL_NUMBERS);
        text_add(key, folded);
    } else if (object->type == CAPTURE_OBJECT_MEMORY) {
        text_format(key, "heap %u", (unsigned)object->heap);
    } else {
        if (object->type == CAPTURE_OBJECT_IMAGE) {
            memory_add_extent(key, object);
            text_char(key, ' ');
            memory_add_format(key, object);
            text_add(key, ", ");
        }
        memory_add_main_usage(key, object);
    }
    return text_string(key);
}

static struct growth_group *find_group(const struct growth_search *search,
                                       enum capture_object_type type, bool is_named,
                                       const char *key)
{
    uint32_t hash = hash_name(type, key);
    for (uint32_t step = 0, item;
         (item = hash_index_next(&search->index, hash, &step)) != HASH_INDEX_NONE;) {
        struct growth_group *group = search->groups.items[item];
        if (group->type == type && group->is_named == is_named && strcmp(group->key, key) == 0)
            return group;
    }
    return NULL;
}

/* An empty key stands for the whole type. Returns NULL when memory runs out. */
static struct growth_group *group_of(struct growth_search *search, enum capture_object_type type,
                                     bool is_named, const char *key)
{
    struct growth_group *group = find_group(search, type, is_named, key);
    if (group)
        return group;
    group = arena_alloc(&search->arena, sizeof(*group));
    key = arena_copy_text(&search->arena, key, SCOPE_NAME_MAX);
    if (!group || !key || !array_reserve(&search->groups, 1) ||
        !hash_index_add(&search->index, hash_name(type, key), (uint32_t)search->groups.count))
        return NULL;
    *group = (struct growth_group){.type = type, .is_named = is_named, .key = key};
    search->groups.items[search->groups.count++] = group;
    return group;
}

static bool is_whole_type(const struct growth_group *group)
{
    return !group->is_named && !*group->key;
}

static bool add_to_group(struct growth_group *group, const struct memory_periods *periods,
                         const struct placement *placement, bool is_first_placement)
{
    size_t first = checkpoints_up_to(periods, placement->time.from_ns - 1);
    size_t after = checkpoints_up_to(periods, placement->time.to_ns);
    group->steps[first] += placement->end - placement->begin;
    group->steps[after] -= placement->end - placement->begin;
    for (enum growth_end end = 0; end < END_COUNT; end++) {
        if (checkpoint_of(periods, end) < first || checkpoint_of(periods, end) >= after)
            continue;
        group->counts[end] += is_first_placement;
        if (!range_set_add(&group->held[end], placement))
            return false;
    }
    return true;
}

bool growth_search_add(struct growth_search *search, const struct memory_object *object,
                       const struct placement *placements, size_t count)
{
    const struct memory_periods *periods = search->periods;
    for (size_t i = 0; periods->checkpoint_count >= GROWTH_FRAMES_MIN && i < count; i++) {
        const struct placement *placement = &placements[i];
        if (checkpoints_up_to(periods, placement->time.from_ns - 1) >=
                checkpoints_up_to(periods, placement->time.to_ns) ||
            placement->allocation->flags & MEMORY_FLAG_IMPORTED)
            continue;
        struct growth_group *group = group_of(search, object->type, false, "");
        if (!group || !add_to_group(group, periods, placement, i == 0))
            return false;
        const char *key = key_of(search, object);
        bool is_named = object->name != NULL;
        if (!*key || (search->groups.count >= GROUPS_MAX &&
                      !find_group(search, object->type, is_named, key)))
            continue;
        group = group_of(search, object->type, is_named, key);
        if (!group || !add_to_group(group, periods, placement, i == 0))
            return false;
    }
    return !search->key.error;
}

static bool keeps_growing(const struct memory_periods *periods, const struct growth_group *group)
{
    uint64_t bytes = 0, least_before = 0;
    for (size_t part = 0, at = 0; part < PARTS; part++) {
        uint64_t least = UINT64_MAX;
        for (; at < part_begin(periods, part + 1); at++) {
            bytes += group->steps[at];
            least = bytes < least ? bytes : least;
        }
        if (part >= PARTS - RISING_PARTS && least <= least_before)
            return false;
        least_before = least;
    }
    return true;
}

static void rank_group(struct memory_growth *growth, struct grown_group group)
{
    growth->group_count++;
    for (size_t i = 0; i < GROWTH_GROUPS_SHOWN; i++) {
        if (group.bytes > growth->groups[i].bytes) {
            struct grown_group displaced = growth->groups[i];
            growth->groups[i] = group;
            group = displaced;
        }
    }
}

/* Ranks the growing groups of allocations, or those of resources. Returns what they gained. */
static uint64_t rank_groups(const struct growth_search *search, bool of_allocations,
                            bool of_whole_types, struct memory_growth *growth)
{
    uint64_t total = 0;
    for (size_t i = 0; i < search->groups.count; i++) {
        struct growth_group *group = search->groups.items[i];
        if ((group->type == CAPTURE_OBJECT_MEMORY) != of_allocations ||
            is_whole_type(group) != of_whole_types || !keeps_growing(search->periods, group))
            continue;
        uint64_t first = range_set_bytes(&group->held[END_FIRST]);
        uint64_t last = range_set_bytes(&group->held[END_LAST]);
        if (last <= first)
            continue;
        total += last - first;
        rank_group(growth, (struct grown_group){
                               .type = group->type,
                               .name = group->is_named ? group->key : NULL,
                               .description = group->is_named ? NULL : group->key,
                               .bytes = last - first,
                               .count = group->counts[END_LAST] - group->counts[END_FIRST],
                           });
    }
    return total;
}

/* The finer groups say more than their whole type, if they account for half of its gain. */
static uint64_t rank_best_groups(const struct growth_search *search, bool of_allocations,
                                 struct memory_growth *growth)
{
    struct memory_growth of_types = *growth;
    uint64_t fine = rank_groups(search, of_allocations, false, growth);
    uint64_t whole = rank_groups(search, of_allocations, true, &of_types);
    if (fine >= whole / 2)
        return fine;
    *growth = of_types;
    return whole;
}

bool growth_search_close(struct growth_search *search, struct memory_growth *growth,
                         struct arena *arena)
{
    const struct memory_periods *periods = search->periods;
    *growth = (struct memory_growth){0};
    if (search->groups.count == 0)
        return true;
    growth->first_frame = periods->checkpoints[checkpoint_of(periods, END_FIRST)].frame;
    growth->last_frame = periods->checkpoints[checkpoint_of(periods, END_LAST)].frame;
    for (size_t i = 0; i < search->groups.count; i++) {
        struct growth_group *group = search->groups.items[i];
        if (group->type == CAPTURE_OBJECT_MEMORY && is_whole_type(group)) {
            growth->first_allocated += range_set_bytes(&group->held[END_FIRST]);
            growth->last_allocated += range_set_bytes(&group->held[END_LAST]);
        }
    }
    /* Resources say more than their allocations, if they account for most of those. */
    struct memory_growth of_allocations = *growth;
    if (rank_best_groups(search, false, growth) <
        rank_best_groups(search, true, &of_allocations) / 2)
        *growth = of_allocations;
    for (size_t i = 0; i < GROWTH_GROUPS_SHOWN && i < growth->group_count; i++) {
        struct grown_group *group = &growth->groups[i];
        const char **text = group->name ? &group->name : &group->description;
        *text = arena_copy_text(arena, *text, SCOPE_NAME_MAX);
        if (!*text)
            return false;
    }
    return true;
}
