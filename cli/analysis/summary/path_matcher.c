#include "cli/analysis/summary/path_matcher.h"

#include <string.h>

#include "cli/analysis/scopes/path_text.h"
#include "common/util/memory.h"
#include "common/util/scan.h"

/*
 * The patterns are laid end to end. A set has a bit for the place before each of their characters,
 * and one for each pattern's end. Bit 0 belongs to no pattern, and marks a path as known.
 */
#define KNOWN_BIT 0

/* The first 256 constant sets have the places before each byte, in lower case. */
enum {
    SET_BEFORE_STAR = 256,
    SET_BEFORE_ANY, /* before a `?` */
    SET_AFTER_ANY,
    SET_STARTS,
    SET_COUNT,
};

struct path_matcher {
    size_t words;   /* in one set */
    uint64_t *sets; /* the constant ones */
    size_t *ends;   /* for each pattern, the bit of its end */
    /* For each path two sets: the places at its end, and those at the end of it or an ancestor. */
    ARRAY(uint64_t) states;
};

static uint64_t *constant_set(const struct path_matcher *matcher, size_t index)
{
    return matcher->sets + index * matcher->words;
}

static uint64_t *state_of(const struct path_matcher *matcher, uint32_t path)
{
    return matcher->states.items + (size_t)path * 2 * matcher->words;
}

static void set_bit(uint64_t *set, size_t bit)
{
    set[bit / 64] |= UINT64_C(1) << bit % 64;
}

static bool has_bit(const uint64_t *set, size_t bit)
{
    return set[bit / 64] >> bit % 64 & 1;
}

/* Lays out a pattern from `bit` on, and returns the bit of its end. */
static size_t add_pattern(struct path_matcher *matcher, const char *pattern, size_t bit)
{
    set_bit(constant_set(matcher, SET_STARTS), bit);
    if (*pattern == '*')
        set_bit(constant_set(matcher, SET_STARTS), bit + 1);
    for (const char *at = pattern; *at; at++, bit++) {
        if (*at == '*') {
            at += strspn(at, "*") - 1;
            set_bit(constant_set(matcher, SET_BEFORE_STAR), bit);
        } else if (*at == '?') {
            set_bit(constant_set(matcher, SET_BEFORE_ANY), bit);
            set_bit(constant_set(matcher, SET_AFTER_ANY), bit + 1);
        } else {
            at += at[0] == '\\' && at[1];
            set_bit(constant_set(matcher, (unsigned char)ascii_lower(*at)), bit);
        }
    }
    return bit;
}

static bool reserve_path(struct path_matcher *matcher, uint32_t path)
{
    size_t wanted = ((size_t)path + 1) * 2 * matcher->words;
    size_t extra = wanted > matcher->states.count ? wanted - matcher->states.count : 0;
    if (!array_reserve(&matcher->states, extra))
        return false;
    memset(matcher->states.items + matcher->states.count, 0, extra * sizeof(uint64_t));
    matcher->states.count += extra;
    return true;
}

struct path_matcher *path_matcher_create(const char *const *patterns, size_t count)
{
    struct path_matcher *matcher = memory_alloc(1, sizeof(*matcher));
    if (!matcher)
        return NULL;
    size_t bits = KNOWN_BIT + 1;
    for (size_t i = 0; i < count; i++)
        bits += strlen(patterns[i]) + 1;
    matcher->words = (bits + 63) / 64;
    matcher->sets = memory_alloc(SET_COUNT * matcher->words, sizeof(uint64_t));
    matcher->ends = memory_alloc(count + 1, sizeof(*matcher->ends));
    if (!matcher->sets || !matcher->ends || !reserve_path(matcher, 0)) {
        path_matcher_destroy(matcher);
        return NULL;
    }
    for (size_t i = 0, bit = KNOWN_BIT; i < count; i++)
        bit = matcher->ends[i] = add_pattern(matcher, patterns[i], bit + 1);
    set_bit(state_of(matcher, 0), KNOWN_BIT);
    return matcher;
}

void path_matcher_destroy(struct path_matcher *matcher)
{
    if (!matcher)
        return;
    memory_free(matcher->sets);
    memory_free(matcher->ends);
    array_finish(&matcher->states);
    memory_free(matcher);
}

/* Moves the places in `state` over one byte of a path. */
static void advance(const struct path_matcher *matcher, uint64_t *state, char byte)
{
    const uint64_t *literal = constant_set(matcher, (unsigned char)ascii_lower(byte));
    const uint64_t *star = constant_set(matcher, SET_BEFORE_STAR);
    const uint64_t *before_any = constant_set(matcher, SET_BEFORE_ANY);
    const uint64_t *after_any = constant_set(matcher, SET_AFTER_ANY);
    const uint64_t *starts = constant_set(matcher, SET_STARTS);
    /* A `?` moves on at the first byte of a UTF-8 character, and then stays for the others. */
    bool is_continuation = ((unsigned char)byte & 0xc0) == 0x80;
    uint64_t carry = 0;
    for (size_t i = 0; i < matcher->words; i++) {
        uint64_t moving = state[i] & (literal[i] | (is_continuation ? 0 : before_any[i]));
        uint64_t staying = state[i] & (star[i] | (is_continuation ? after_any[i] : 0));
        uint64_t reached = moving << 1 | carry | staying;
        uint64_t at_star = reached & star[i]; /* which may also match no text */
        carry = (moving | at_star) >> 63;
        state[i] = reached | at_star << 1 | (byte == PATH_SEPARATOR ? starts[i] : 0);
    }
}

static void follow_level(const struct path_matcher *matcher, uint64_t *state, uint32_t parent,
                         const char *level)
{
    memcpy(state, state_of(matcher, parent), matcher->words * sizeof(*state));
    advance(matcher, state, PATH_SEPARATOR);
    for (; *level; level++)
        advance(matcher, state, *level);
}

bool path_matcher_add(struct path_matcher *matcher, uint32_t path, uint32_t parent,
                      const char *level, const char *alias)
{
    if (!reserve_path(matcher, path))
        return false;
    uint64_t *state = state_of(matcher, path), *covered = state + matcher->words;
    follow_level(matcher, state, parent, level);
    if (alias)
        follow_level(matcher, covered, parent, alias);
    set_bit(state, KNOWN_BIT);
    const uint64_t *covered_before = state_of(matcher, parent) + matcher->words;
    for (size_t i = 0; i < matcher->words; i++) {
        state[i] |= alias ? covered[i] : 0;
        covered[i] = covered_before[i] | state[i];
    }
    return true;
}

bool path_matcher_knows(const struct path_matcher *matcher, uint32_t path)
{
    return (uint64_t)path * 2 * matcher->words < matcher->states.count &&
           has_bit(state_of(matcher, path), KNOWN_BIT);
}

bool path_matcher_matches(const struct path_matcher *matcher, uint32_t path, size_t pattern)
{
    return has_bit(state_of(matcher, path), matcher->ends[pattern]);
}

bool path_matcher_covers(const struct path_matcher *matcher, uint32_t path, size_t pattern)
{
    return has_bit(state_of(matcher, path) + matcher->words, matcher->ends[pattern]);
}
