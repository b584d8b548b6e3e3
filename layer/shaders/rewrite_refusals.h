/* Why a shader cannot be counted. The steps of a plan return one of these, or NULL on success. */
#pragma once

#define REFUSAL_NO_MEMORY "memory ran out"
#define REFUSAL_INVALID "its code is not valid SPIR-V"
#define REFUSAL_NEWER_VERSION "its SPIR-V version is newer than this build"
#define REFUSAL_UNKNOWN_OPCODE "it has an instruction that this build does not know"
#define REFUSAL_STAGE "its stage cannot be counted"
#define REFUSAL_NO_ENTRY_POINT "its module has no such entry point"
#define REFUSAL_BUILTIN "it declares a built-in that counting needs in a block or a group"
#define REFUSAL_TOO_LARGE "it is too large"
