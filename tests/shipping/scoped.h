/* Recording through vktally.hpp, for scenes in C. `dispatch` records that many groups. */
#pragma once

#include <vktally/vktally.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*dispatch_function)(VkCommandBuffer commands, uint32_t groups);

void record_scoped_tags(vktally_collector collector, VkCommandBuffer commands,
                        dispatch_function dispatch);
void record_scoped_samples(vktally_session session, VkCommandBuffer commands,
                           dispatch_function dispatch);
/* Prints the labels of the frame that ended last, and then those of the latest finished frame. */
void print_scoped_snapshots(vktally_device device);

#ifdef __cplusplus
}
#endif
