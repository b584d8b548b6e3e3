/*
 * Finding and editing structs in pNext chains.
 *
 * The program's chains are const and may lie in read-only memory. An edit therefore copies the
 * structs up to the one that changes, and shares the rest. A struct that is newer than this build
 * has no known size and cannot be copied, so the structs after it can be read but not edited.
 */
#pragma once

#include "common/util/arena.h"
#include "layer/device/vulkan.h"

/* The first struct of that type, or NULL. */
const void *chain_find(const void *chain, VkStructureType type);
/*
 * Whether the chain has a struct of that type which cannot be edited, because one of unknown size
 * comes before it.
 */
bool chain_hides(const void *chain, VkStructureType type);

/*
 * These return NULL or false, and leave the chain unchanged, if the struct is missing, a size is
 * unknown or memory runs out. chain_edit() returns a writable copy that is linked in its place.
 */
void *chain_copy_node(struct arena *arena, const void *node);
void *chain_edit(struct arena *arena, const void **chain, VkStructureType type);
bool chain_remove(struct arena *arena, const void **chain, VkStructureType type);
/* As chain_edit(), but a missing struct is added, zeroed, at the head of the chain. */
void *chain_edit_or_add(struct arena *arena, const void **chain, VkStructureType type);

/* The size of a struct, from vk.xml or newer_vulkan.txt. 0 for an unknown type. */
size_t chain_registry_size(VkStructureType type);
