/*
 * The calls into SPIRV-Tools and SPIRV-Cross. A module in a capture may be any bytes, and
 * SPIRV-Cross crashes even on some valid ones, so each call runs in a process of its own.
 *
 * Each function fills `out`, which must be empty. If it returns false, `out` says why in a clause.
 */
#pragma once

#include "cli/analysis/shaders/table.h"

/* Checks the shader's module against SPIR-V's own rules, and not against a device's. */
bool library_validate(const struct shader *shader, struct text *out);

/* Gives the text of each instruction of the module, with a newline after it. */
bool library_disassemble(const struct shader *shader, struct text *out);

/* Gives Vulkan's GLSL for the shader's entry point, with a #line for each OpLine that can have one.
 */
bool library_decompile(const struct shader *shader, struct text *out);
