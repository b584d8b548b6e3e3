/*
 * Matches wildcard patterns (common/util/pattern.h) against a tree of paths. A pattern matches a
 * path if it matches all of it, or all that follows one of its slashes.
 *
 * Each path keeps the set of places that the patterns have reached at its end, and its children go
 * on from there. A path therefore costs only the length of its last level, however deep it is.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct path_matcher;

/* Path 0 is the empty path, which nothing matches. Returns NULL when memory runs out. */
struct path_matcher *path_matcher_create(const char *const *patterns, size_t count);
/* Accepts NULL. */
void path_matcher_destroy(struct path_matcher *matcher);

/*
 * The caller numbers the paths. `parent` must be known. A pattern may match `alias` in the place of
 * `level`, unless that is NULL. Returns false when memory runs out.
 */
bool path_matcher_add(struct path_matcher *matcher, uint32_t path, uint32_t parent,
                      const char *level, const char *alias);
bool path_matcher_knows(const struct path_matcher *matcher, uint32_t path);

/* These take a known path, and the index of a pattern. */
bool path_matcher_matches(const struct path_matcher *matcher, uint32_t path, size_t pattern);
/* Whether the pattern matches the path or one of its ancestors. */
bool path_matcher_covers(const struct path_matcher *matcher, uint32_t path, size_t pattern);
