/* Draws whose pixels show that each kind of state command ran, and how often. */
#pragma once

#include "tests/api/scenes/rig.h"

#define TARGET_SIZE 64

/*
 * Three draws add 10 red each to the top left quarter. One adds 20 green to the right half. All add
 * 5 blue. With `is_newer`, a command that the oldest headers lack binds the indices.
 */
void paint(VkCommandBuffer commands, bool is_newer);
/* Checks that the target of `rig.pass` was painted `times` times. */
void expect_painted(uint32_t views, uint32_t times);
