/*
 * Fuzzes the readers with captures whose checksums are corrected after each mutation. Whatever the
 * bytes are, the stream must keep its contracts, and must deliver the same scopes in small parts as
 * in whole frames. The header's nonce, which the reader does not interpret, chooses the options.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/analysis/memory/usage.h"
#include "common/format/bytes.h"
#include "common/format/format.h"
#include "common/format/reader.h"
#include "common/format/unordered_reader.h"
#include "tests/captures/walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the nonce. */
static uint32_t correct_checksums(uint8_t *bytes, size_t size)
{
    struct file_header file;
    if (size < FILE_HEADER_SIZE || memcmp(bytes, FORMAT_MAGIC, FORMAT_MAGIC_SIZE) != 0)
        return 0;
    file_header_decode(bytes, &file);
    file_header_encode(&file, bytes);
    for (size_t offset = FILE_HEADER_SIZE; size - offset >= CHUNK_HEADER_SIZE;) {
        struct chunk_header chunk;
        chunk_header_decode(bytes + offset, &file, offset, &chunk);
        size_t left = size - offset - CHUNK_HEADER_SIZE;
        chunk.size = chunk.size < left ? chunk.size : (uint32_t)left;
        chunk_seal(bytes + offset, chunk, &file, offset);
        offset += CHUNK_HEADER_SIZE + chunk.size;
    }
    return file.nonce;
}

static void read_objects(const char *path)
{
    struct capture_file *file = capture_file_open(path, NULL);
    struct unordered_reader *reader = file ? unordered_reader_create(file) : NULL;
    while (reader && unordered_reader_next(reader)) {
    }
    const struct capture_object *object;
    for (size_t i = 0; reader && (object = unordered_reader_object(reader, i)); i++) {
        if (unordered_reader_find(reader, object->id) != object)
            abort();
    }
    unordered_reader_destroy(reader);
    capture_file_close(file);
}

static void read_shaders(const char *path)
{
    struct capture_file *file = capture_file_open(path, NULL);
    struct capture_reader *reader = file ? capture_reader_create(file, false) : NULL;
    for (struct record record; reader && capture_reader_record(reader, &record) == READER_RECORD;) {
        for (const struct shader_counts *shader; (shader = capture_reader_shader(reader));) {
            if (shader->execution_count > SHADER_EXECUTION_COUNTS_MAX)
                abort();
        }
    }
    capture_reader_destroy(reader);
    capture_file_close(file);
}

/* In place of the capture's frames, it takes some of 100 us from the start of the run. */
static void read_memory(const char *path)
{
    struct capture_file *file = capture_file_open(path, NULL);
    struct memory_periods periods = {0};
    for (uint64_t i = 0; file && i < 2 * (uint64_t)MEMORY_CHECKPOINTS_MAX; i++) {
        struct scope_frame frame = {.number = i, .first_part = true, .ended = true};
        frame.cpu_calls.begin_ns = file->info.start_ns + i * 100000;
        frame.cpu_calls.end_ns = frame.cpu_calls.begin_ns + 100000;
        memory_periods_add(&periods, &frame, file->info.start_ns);
    }
    struct memory_usage *usage = NULL;
    if (file)
        memory_usage_read(&usage, file, &periods);
    memory_usage_destroy(usage);
    memory_periods_finish(&periods);
    capture_file_close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("capture", 0);
    uint8_t *bytes = malloc(size + 1);
    if (file < 0 || !bytes)
        abort();
    uint32_t choice = correct_checksums(memcpy(bytes, data, size), size);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    free(bytes);

    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
    struct scope_options options = {
        .overrides_frame_end = choice & 1,
        .frame_end = (choice >> 1 & 7) % FRAME_END_COUNT,
        .frame_label = "scene",
        .has_frame_range = choice >> 4 & 1,
        .first_frame = 1,
        .last_frame = 2,
        .definitions = choice >> 5 & 1 ? "per_draw=gpu_time_ns/draws;twice=2*overdraw" : NULL,
        .follow = choice >> 6 & 1,
        .paths = SCOPE_PATHS_BOTH,
        .part_limit = 1024,
    };
    struct walk whole = walk_capture(path, &options);
    if (whole.opened && !options.follow) {
        options.part_limit = 1 + (choice >> 8 & 7);
        options.path_limit = choice >> 12 & 15;
        if (walk_capture(path, &options).digest != whole.digest)
            abort();
    }
    read_objects(path);
    read_shaders(path);
    read_memory(path);
    close(file);
    return 0;
}
