/* What a device's capture says besides its records. */
#pragma once

#include <stdint.h>

struct device;
struct capture_writer;

/* NULL if there is to be no capture, or none can be written; the user has then been told. */
struct capture_writer *capture_file_open(struct device *device);
void capture_file_note_cost(struct device *device, struct capture_writer *writer,
                            uint64_t worker_cpu_ns);
