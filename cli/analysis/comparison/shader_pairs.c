#include "cli/analysis/comparison/shader_pairs.h"

#include <stdlib.h>

#include "common/counters/shader_counters.h"
#include "common/counters/shipped.h"
#include "common/util/hash.h"

/* What two shaders of one stage have in common, from the strongest evidence to the weakest. */
enum evidence {
    SAME_NAME_AND_CODE,
    SAME_NAME,
    SAME_CODE,
    SAME_PIPELINE,
    SAME_PART_OF_PIPELINE, /* the other shader of a pipeline, or its name without a hash */
    SAME_INVOCATIONS,
    EVIDENCE_COUNT,
};

struct shader_key {
    uint64_t key;
    enum side side;
    uint32_t shader;
};

struct shader_matcher {
    const struct shader_table *tables[SIDE_COUNT];
    uint32_t *partners[SIDE_COUNT]; /* for each shader: the other side's index plus 1, or 0 */
    ARRAY(struct shader_key) keys;
    struct text scratch;
    bool with_issued_lanes, out_of_memory;
};

/* A baseline has escaped the bytes that are not UTF-8, so names are compared in that form. */
static const char *escaped(struct shader_matcher *matcher, const char *name)
{
    matcher->scratch.length = 0;
    text_utf8(&matcher->scratch, name);
    return text_string(&matcher->scratch);
}

static uint64_t hash_escaped(struct shader_matcher *matcher, const char *name, uint64_t seed)
{
    const char *text = escaped(matcher, name);
    return hash_bytes(text, strlen(text), seed);
}

static void add_key(struct shader_matcher *matcher, struct shader_key owner, uint64_t key)
{
    owner.key = hash_pair(key, matcher->tables[owner.side]->shaders.items[owner.shader].stage);
    matcher->out_of_memory |= !array_push(&matcher->keys, owner);
}

static void add_part_keys(struct shader_matcher *matcher, struct shader_key owner,
                          const struct shader *shader, const char *pipeline)
{
    for (const char *part = escaped(matcher, pipeline); *part; part += *part == '+') {
        size_t length = strcspn(part, "+"), stem = strcspn(part, "+@");
        add_key(matcher, owner, hash_bytes(part, length, 0));
        bool is_entry_point = strncmp(part, shader->entry_point, stem) == 0 &&
                              strcmp(shader->entry_point, "main") == 0;
        if (stem < length && !is_entry_point)
            add_key(matcher, owner, hash_bytes(part, stem, 0));
        part += length;
    }
}

static void add_keys(struct shader_matcher *matcher, struct shader_key owner,
                     enum evidence evidence)
{
    const struct shader_table *table = matcher->tables[owner.side];
    const struct shader *shader = &table->shaders.items[owner.shader];
    uint64_t code = hash_escaped(matcher, shader->entry_point, shader->module_hash);
    if (evidence == SAME_NAME_AND_CODE || (evidence == SAME_NAME && *shader->given_name))
        add_key(matcher, owner,
                hash_escaped(matcher, shader->given_name, evidence == SAME_NAME ? 0 : code));
    if (evidence == SAME_CODE)
        add_key(matcher, owner, code);
    for (size_t i = 0; evidence == SAME_PIPELINE && i < shader->uses.count; i++)
        add_key(matcher, owner, hash_escaped(matcher, shader->uses.items[i].pipeline->name, 0));
    for (size_t i = 0; evidence == SAME_PART_OF_PIPELINE && i < shader->uses.count; i++)
        add_part_keys(matcher, owner, shader, shader->uses.items[i].pipeline->name);
    if (evidence == SAME_INVOCATIONS && shader->frames > 0 && table->counted_frames > 0) {
        double mean = (double)shader->amounts[SHADER_INVOCATIONS] / (double)table->counted_frames;
        add_key(matcher, owner, hash_bytes(&mean, sizeof(mean), 0));
    }
}

static int compare_keys(const void *left_key, const void *right_key)
{
    const struct shader_key *left = left_key, *right = right_key;
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    if (left->side != right->side)
        return left->side < right->side ? -1 : 1;
    return (left->shader > right->shader) - (left->shader < right->shader);
}

/* Pairs the shaders that share a key, if no other free shader has it. */
static void pair_by_keys(struct shader_matcher *matcher)
{
    const struct shader_key *keys = matcher->keys.items;
    if (matcher->keys.count > 1)
        qsort(matcher->keys.items, matcher->keys.count, sizeof(*keys), compare_keys);
    for (size_t first = 0, end = 0; first < matcher->keys.count; first = end) {
        uint32_t found[SIDE_COUNT] = {0};
        bool is_ambiguous = false;
        for (; end < matcher->keys.count && keys[end].key == keys[first].key; end++) {
            const struct shader_key *key = &keys[end];
            if (matcher->partners[key->side][key->shader])
                continue;
            is_ambiguous |= found[key->side] && found[key->side] != key->shader + 1;
            found[key->side] = key->shader + 1;
        }
        if (is_ambiguous || !found[SIDE_BASE] || !found[SIDE_NEW])
            continue;
        matcher->partners[SIDE_BASE][found[SIDE_BASE] - 1] = found[SIDE_NEW];
        matcher->partners[SIDE_NEW][found[SIDE_NEW] - 1] = found[SIDE_BASE];
    }
}

static void pair_by(struct shader_matcher *matcher, enum evidence evidence)
{
    matcher->keys.count = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct shader_table *table = matcher->tables[side];
        for (uint32_t i = 0; i < table->shaders.count; i++) {
            if (!matcher->partners[side][i] && shader_may_have_run(table, &table->shaders.items[i]))
                add_keys(matcher, (struct shader_key){.side = side, .shader = i}, evidence);
        }
    }
    pair_by_keys(matcher);
}

static void set_amounts(struct shader_pair *pair, const struct comparison *comparison,
                        enum side side)
{
    const struct shader_table *table = comparison->runs[side]->shaders;
    const struct shader *shader = pair->shaders[side];
    bool is_known = shader
                        ? shader_is_counted(table, shader) && !(shader->flags & SCOPE_FLAGS_REASONS)
                        : table->counted_frames > 0;
    double frames = comparison->rules.per_run ? (double)table->frames : 1;
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++) {
        double total = shader ? (double)shader->amounts[i] : 0;
        pair->amounts[side][i] = is_known ? total / (double)table->counted_frames * frames : NAN;
    }
}

static double instruction_change(const struct shader_pair *pair)
{
    double change = 0;
    for (int i = SHADER_ALU; i <= SHADER_MEMORY; i++)
        change += fabs(pair->amounts[SIDE_NEW][i] - pair->amounts[SIDE_BASE][i]);
    return isnan(change) ? 0 : change;
}

static bool add_if_changed(struct shader_pairs *pairs, const struct comparison *comparison,
                           const struct shader_matcher *matcher, const struct shader *base,
                           const struct shader *new_shader)
{
    struct shader_pair pair = {.shaders = {base, new_shader}};
    set_amounts(&pair, comparison, SIDE_BASE);
    set_amounts(&pair, comparison, SIDE_NEW);
    bool has_changed = shader_pair_has_other_code(&pair);
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++) {
        if (i != SHADER_ISSUED_LANES || matcher->with_issued_lanes)
            has_changed |= islessgreater(pair.amounts[SIDE_BASE][i], pair.amounts[SIDE_NEW][i]);
    }
    return !has_changed || array_push(&pairs->list, pair);
}

static int compare_pairs(const void *left_pair, const void *right_pair)
{
    const struct shader_pair *left = left_pair, *right = right_pair;
    if (instruction_change(left) != instruction_change(right))
        return instruction_change(left) > instruction_change(right) ? -1 : 1;
    int order = strcmp(shader_pair_latest(left)->name, shader_pair_latest(right)->name);
    return order ? order
                 : (int)shader_pair_latest(left)->stage - (int)shader_pair_latest(right)->stage;
}

static bool list_changed(struct shader_pairs *pairs, const struct comparison *comparison,
                         const struct shader_matcher *matcher)
{
    const __auto_type base = &matcher->tables[SIDE_BASE]->shaders;
    const __auto_type new_run = &matcher->tables[SIDE_NEW]->shaders;
    bool ok = true;
    for (size_t i = 0; ok && i < new_run->count; i++) {
        uint32_t partner = matcher->partners[SIDE_NEW][i];
        ok = add_if_changed(pairs, comparison, matcher, partner ? &base->items[partner - 1] : NULL,
                            &new_run->items[i]);
    }
    for (size_t i = 0; ok && i < base->count; i++)
        ok = matcher->partners[SIDE_BASE][i] ||
             add_if_changed(pairs, comparison, matcher, &base->items[i], NULL);
    if (pairs->list.count > 1)
        qsort(pairs->list.items, pairs->list.count, sizeof(struct shader_pair), compare_pairs);
    return ok;
}

bool shader_pairs_find_changed(struct shader_pairs *pairs, const struct comparison *comparison,
                               bool with_issued_lanes)
{
    struct shader_matcher matcher = {.with_issued_lanes = with_issued_lanes};
    for (int side = 0; side < SIDE_COUNT; side++) {
        matcher.tables[side] = comparison->runs[side]->shaders;
        matcher.partners[side] =
            memory_alloc(matcher.tables[side]->shaders.count + 1, sizeof(uint32_t));
    }
    bool ok = matcher.partners[SIDE_BASE] && matcher.partners[SIDE_NEW];
    for (int evidence = 0; ok && evidence < EVIDENCE_COUNT; evidence++)
        pair_by(&matcher, evidence);
    ok = ok && !matcher.out_of_memory && list_changed(pairs, comparison, &matcher);
    memory_free(matcher.partners[SIDE_BASE]);
    memory_free(matcher.partners[SIDE_NEW]);
    array_finish(&matcher.keys);
    return text_finish(&matcher.scratch) && ok;
}

double shader_pair_value(const struct shader_pair *pair, enum side side, uint32_t counter)
{
    double value = 0;
    for (int i = 0; i < SHADER_AMOUNT_COUNT; i++) {
        uint64_t amounts[SHADER_AMOUNT_COUNT] = {0}, weights[SHADER_COUNTER_COUNT] = {0};
        amounts[i] = 1;
        shader_counters_add(weights, shader_pair_latest(pair)->stage, amounts);
        value += (double)weights[counter - SHIPPED_FIRST_SHADER] * pair->amounts[side][i];
    }
    return value;
}
