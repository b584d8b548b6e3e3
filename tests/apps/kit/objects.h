/* What the kit's own files share. */
#pragma once

#include "tests/apps/kit/kit.h"

/* Destroys all that kit_own() was given, newest first. */
void kit_destroy_objects(struct kit *kit);
