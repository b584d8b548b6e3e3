#include <stdio.h>
#include <string.h>

#include "cli/analysis/summary/path_matcher.h"
#include "common/util/hash.h"
#include "common/util/memory.h"
#include "common/util/pattern.h"
#include "tests/unit/unit.h"

#define PATTERNS 24 /* enough to need several words for a set of places */
#define DEPTH 4

static uint32_t next_random(uint64_t *seed)
{
    return hash_number(++*seed);
}

static void append_pieces(char *text, size_t size, const char *const *pieces, size_t piece_count,
                          uint64_t *seed)
{
    for (uint32_t left = next_random(seed) % 5; left > 0; left--) {
        size_t used = strlen(text);
        snprintf(text + used, size - used, "%s", pieces[next_random(seed) % piece_count]);
    }
}

static bool matches_some_tail(const char *pattern, const char *path)
{
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL) {
        if (pattern_matches(pattern, tail))
            return true;
    }
    return false;
}

static void it_agrees_with_matching_each_tail_of_the_whole_path(void **state)
{
    (void)state;
    static const char *const pattern_pieces[] = {"a", "B", "*", "*", "?", "/", "\\*", "\xc3\xa9"};
    static const char *const name_pieces[] = {"a", "A", "b", "/", "*", "\xc3\xa9"};
    uint64_t seed = 0;
    unsigned matched = 0;
    for (int round = 0; round < 2000; round++) {
        char texts[PATTERNS][16] = {{0}}, path[64] = "";
        const char *patterns[PATTERNS];
        bool covered[PATTERNS] = {false};
        for (size_t i = 0; i < PATTERNS; i++) {
            append_pieces(texts[i], sizeof(texts[i]), pattern_pieces, ARRAY_LENGTH(pattern_pieces),
                          &seed);
            patterns[i] = texts[i];
        }
        struct path_matcher *matcher = path_matcher_create(patterns, PATTERNS);
        for (uint32_t depth = 1; depth <= DEPTH; depth++) {
            size_t start = strlen(path);
            if (depth > 1)
                path[start++] = '/';
            append_pieces(path, sizeof(path), name_pieces, ARRAY_LENGTH(name_pieces), &seed);
            assert_false(path_matcher_knows(matcher, 3 * depth));
            assert_true(path_matcher_add(matcher, 3 * depth, 3 * (depth - 1), path + start, NULL));
            for (size_t i = 0; i < PATTERNS; i++) {
                bool expected = matches_some_tail(patterns[i], path);
                matched += expected;
                covered[i] |= expected;
                assert_int_equal(path_matcher_matches(matcher, 3 * depth, i), expected);
                assert_int_equal(path_matcher_covers(matcher, 3 * depth, i), covered[i]);
            }
        }
        path_matcher_destroy(matcher);
    }
    assert_true(matched > 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_matching_each_tail_of_the_whole_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
