#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/format/attribute.h"
#include "common/format/encoder.h"
#include "common/format/reader.h"
#include "common/format/unordered_reader.h"
#include "tests/unit/scratch_capture.h"

#define NAME_COUNT 6000

static uint64_t random_number(void)
{
    static const uint64_t edges[] = {0, 1, 2, 127, 128, UINT32_MAX, INT64_MAX, UINT64_MAX};
    return random_below(4) ? random_below(UINT64_C(1) << random_below(40)) : edges[random_below(8)];
}

static const char *random_name(void)
{
    static char names[NAME_COUNT][SCOPE_NAME_MAX + 1];
    size_t index = random_below(NAME_COUNT);
    snprintf(names[index], sizeof(names[index]), "%0*zu", index % 100 ? 1 : SCOPE_NAME_MAX, index);
    return names[index];
}

#define LARGE_SET_COUNT 3000

/* Returns the values of any segment. They have all sizes, and end in zeros. */
static const uint64_t *segment_values(void)
{
    static uint64_t values[BUILTIN_COUNT + LARGE_SET_COUNT] = {0, 1, UINT64_MAX, 300};
    if (!values[4]) {
        for (size_t i = 4; i < ARRAY_LENGTH(values) - 4; i++)
            values[i] = UINT64_MAX >> i % 64;
    }
    return values;
}

/* A few segments have a set whose definition and values each take thousands of bytes. */
static const struct hardware_set *random_set(void)
{
    static uint32_t counters[LARGE_SET_COUNT];
    static const struct hardware_set sets[] = {
        {7, 3, counters}, {8, 1, counters + 1}, {9, LARGE_SET_COUNT, counters}};
    if (!counters[1]) {
        for (uint32_t i = 0; i < LARGE_SET_COUNT; i++)
            counters[i] = 7 * i % COUNTER_FIXED_COUNT;
    }
    return &sets[random_below(200) ? random_below(2) : 2];
}

static struct event random_event(void)
{
    const uint64_t *values = segment_values();
    static const struct target_facts facts = {1920, UINT32_MAX, 2, 4};
    /* The format has short forms for events that repeat, so many events are the plainest ones. */
    if (random_below(2)) {
        static const char *const names[] = {"", "sky", "water"};
        struct event plain = {.type = (uint8_t)random_below(3)};
        if (plain.type == EVENT_SEGMENT) {
            plain.segment = (struct event_segment){.cpu_counts[CPU_DRAWS] = random_below(2),
                                                   .missing_cpu_counters =
                                                       random_below(4) ? 0 : 1 << CPU_DISPATCHES,
                                                   .measured = random_below(3) ? 3 : 0,
                                                   .values = values + random_below(2)};
            return plain;
        }
        plain.kind = (uint8_t)(SCOPE_DRAW + random_below(2));
        plain.edge.time_ns = START_NS + random_below(2);
        plain.edge.name = plain.type == EVENT_BEGIN ? names[random_below(3)] : "";
        plain.edge.pipeline = plain.type == EVENT_BEGIN ? names[random_below(3)] : "";
        return plain;
    }
    struct event event = {.type = (uint8_t)random_below(4),
                          .flags = random_number() & SCOPE_FLAGS_ALL};
    if (event.type == EVENT_SEGMENT) {
        event.segment = (struct event_segment){
            .cpu_counts[CPU_DRAWS] = (uint32_t)random_number(),
            .cpu_counts[CPU_DISPATCHES] = (uint32_t)random_below(3),
            .measured = random_number() & BUILTIN_ALL,
            .missing = random_number() & BUILTIN_ALL,
            .hardware = random_below(2) ? random_set() : NULL,
            .values = values,
        };
        event.segment.shader_balance = event.segment.hardware ? random_number() : 0;
        return event;
    }
    event.kind = (uint8_t)(1 + random_below(SCOPE_KIND_COUNT - 1));
    event.edge = (struct event_edge){
        .time_ns = random_number(),
        .key = random_number(),
        .object = event.type != EVENT_END ? random_below(3) << 40 : 0,
        .name = event.type != EVENT_END ? random_name() : "",
        .pipeline = event.type == EVENT_BEGIN && random_below(2) ? random_name() : NULL,
        .facts = event.type == EVENT_BEGIN && random_below(2) ? &facts : NULL,
    };
    return event;
}

static void assert_same_segment(const struct event_segment *read, const struct event_segment *made)
{
    assert_memory_equal(read->cpu_counts, made->cpu_counts, sizeof(made->cpu_counts));
    assert_int_equal(read->missing_cpu_counters, made->missing_cpu_counters);
    assert_true(read->measured == made->measured && read->missing == made->missing);
    assert_int_equal(read->shader_balance, made->shader_balance);
    assert_int_equal(!read->hardware, !made->hardware);
    size_t count = (size_t)__builtin_popcount(made->measured);
    if (read->hardware && made->hardware) {
        assert_int_equal(read->hardware->count, made->hardware->count);
        assert_memory_equal(read->hardware->counters, made->hardware->counters,
                            made->hardware->count * sizeof(uint32_t));
        count += made->hardware->count;
    }
    assert_memory_equal(read->values, made->values, count * sizeof(uint64_t));
}

static void assert_same_event(const struct event *read, const struct event *made)
{
    assert_non_null(read);
    assert_true(read->type == made->type && read->flags == made->flags);
    if (made->type == EVENT_SEGMENT) {
        assert_same_segment(&read->segment, &made->segment);
        return;
    }
    assert_int_equal(read->kind, made->kind);
    assert_true(read->edge.time_ns == made->edge.time_ns && read->edge.key == made->edge.key);
    assert_int_equal(read->edge.object, made->edge.object);
    assert_string_equal(read->edge.name, made->edge.name);
    assert_string_equal(read->edge.pipeline, made->edge.pipeline ? made->edge.pipeline : "");
    assert_int_equal(!read->edge.facts, !made->edge.facts);
    if (made->edge.facts)
        assert_memory_equal(read->edge.facts, made->edge.facts, sizeof(*made->edge.facts));
}

/* Every thirtieth record has shaders of the largest size, which fill several chunks. */
static void add_random_shaders(struct record *record)
{
    static struct shader_counts shaders[8];
    static uint64_t executions[SHADER_EXECUTION_COUNTS_MAX];
    bool is_large = record->sequence % 30 == 7;
    for (size_t i = 0; !executions[0] && i < ARRAY_LENGTH(executions); i++)
        executions[ARRAY_LENGTH(executions) - 1 - i] = i ? UINT64_MAX - i : 0;
    record->shaders = shaders;
    record->shader_count = is_large ? ARRAY_LENGTH(shaders) : random_below(3);
    for (size_t i = 0; i < record->shader_count; i++) {
        uint32_t count = is_large ? SHADER_EXECUTION_COUNTS_MAX : (uint32_t)random_below(4);
        shaders[i] = (struct shader_counts){
            .stage_object = random_number(),
            .flags = random_number() & SCOPE_FLAGS_ALL,
            .execution_count = count,
            .executions = executions + ARRAY_LENGTH(executions) - count,
        };
        for (size_t amount = 0; amount < SHADER_AMOUNT_COUNT; amount++)
            shaders[i].amounts[amount] = random_number();
    }
}

static void assert_same_shaders(struct capture_reader *reader, const struct record *record)
{
    for (size_t i = 0; i < record->shader_count; i++) {
        const struct shader_counts *read = capture_reader_shader(reader),
                                   *made = &record->shaders[i];
        assert_true(read && read->stage_object == made->stage_object &&
                    read->flags == made->flags && read->execution_count == made->execution_count &&
                    memcmp(read->amounts, made->amounts, sizeof(made->amounts)) == 0 &&
                    memcmp(read->executions, made->executions,
                           made->execution_count * sizeof(uint64_t)) == 0);
    }
    assert_null(capture_reader_shader(reader));
}

/* Returns the same record whenever `sequence` is the same. Every fiftieth is larger than a chunk.
 */
static struct record numbered_record(uint64_t sequence)
{
    static struct event events[40000];
    random_state = sequence;
    struct record record = {
        .type = (enum record_type)random_below(3),
        .queue = sequence % QUEUE_COUNT,
        .sequence = sequence,
        .position = {sequence, random_below(1000), random_below(3), random_below(1 << 20)},
        .ends_boundary = random_below(2),
        .restates_labels = random_below(2),
        .flags = random_number() & SCOPE_FLAGS_ALL,
        .object = random_number(),
        .cpu_begin_ns = random_number(),
        .cpu_end_ns = random_number(),
        .skipped = {SCOPE_DROPPED, true, {1, 2, 3, 4}, {5, 6, 7, 8}, random_number()},
        .event_count = sequence % 50 == 7 ? ARRAY_LENGTH(events) : random_below(20),
        .events = events,
    };
    for (size_t i = 0; i < record.event_count; i++)
        events[i] = random_event();
    add_random_shaders(&record);
    return record;
}

static void records_come_back_in_order_however_they_were_written(void **state)
{
    (void)state;
    enum {
        COUNT = 300
    };
    struct capture_writer *writer = scratch_writer();
    for (uint64_t queue = QUEUE_COUNT; queue-- > 0;) {
        for (uint64_t sequence = queue; sequence < COUNT; sequence += QUEUE_COUNT) {
            struct record record = numbered_record(sequence);
            capture_writer_record(writer, &record);
            if (sequence % 4 == 0)
                capture_writer_flush(writer);
        }
    }
    capture_writer_destroy(writer);

    struct capture_file *file = capture_file_open(CAPTURE, NULL);
    assert_non_null(file);
    struct capture_reader *reader = capture_reader_create(file, false);
    struct record read;
    for (uint64_t sequence = 0; sequence < COUNT; sequence++) {
        struct record made = numbered_record(sequence);
        assert_int_equal(capture_reader_record(reader, &read), READER_RECORD);
        assert_true(read.sequence == sequence && read.type == made.type &&
                    read.queue == made.queue);
        assert_true(read.cpu_begin_ns == made.cpu_begin_ns && read.cpu_end_ns == made.cpu_end_ns);
        assert_true(read.ends_boundary == made.ends_boundary &&
                    read.skipped.cpu_ns == made.skipped.cpu_ns);
        assert_true(read.flags == made.flags && read.object == made.object &&
                    read.restates_labels == made.restates_labels);
        assert_true(read.skipped.flags == made.skipped.flags && read.skipped.has_work);
        assert_memory_equal(&read.skipped.first, &made.skipped.first, sizeof(made.skipped.first));
        assert_memory_equal(&read.position, &made.position, sizeof(made.position));
        assert_memory_equal(&read.skipped.last, &made.skipped.last, sizeof(made.skipped.last));
        if (sequence / 30 % 2) /* otherwise the first event skips them */
            assert_same_shaders(reader, &made);
        for (size_t i = 0; i < made.event_count; i++)
            assert_same_event(capture_reader_event(reader), &made.events[i]);
        assert_null(capture_reader_event(reader));
    }
    assert_int_equal(capture_reader_record(reader, &read), READER_END);
    assert_int_equal(capture_reader_status(reader)->state, CAPTURE_CLOSED);
    assert_int_equal(capture_reader_status(reader)->lost_records, 0);
    assert_int_equal(capture_reader_status(reader)->unknown, 0);
    capture_reader_destroy(reader);
    capture_file_close(file);
}

static void an_empty_segment_between_draws_takes_one_byte(void **state)
{
    (void)state;
    static struct encoder encoder;
    static uint8_t payload[CHUNK_PAYLOAD_MAX];
    const uint64_t vertices = 30;
    const struct event empty = {.type = EVENT_SEGMENT};
    const struct event draw = {
        .type = EVENT_SEGMENT,
        .segment = {.cpu_counts[CPU_DRAWS] = 1, .measured = 1, .values = &vertices}};
    const struct event events[] = {draw, empty, draw};
    size_t sizes[ARRAY_LENGTH(events)];
    for (size_t i = 0; i < ARRAY_LENGTH(events); i++) {
        struct record record = {.event_count = i + 1, .events = events};
        assert_true(encoder_add(&encoder, &record, 0, &(size_t){0}));
        sizes[i] = encoder_take(&encoder, payload);
    }
    assert_int_equal(sizes[1] - sizes[0], 1);
    assert_int_equal(sizes[2] - sizes[1], 2); /* its head and its value, without the masks */
}

static uint8_t code[CHUNK_PAYLOAD_MAX];

/* Writes the shader 7 with `size` bytes of code, and then a pipeline that uses it. */
static void write_shader_and_pipeline(size_t size)
{
    const uint64_t ids[] = {7, UINT64_MAX};
    uint8_t storage[ARRAY_LENGTH(ids) * VARINT_SIZE_MAX];
    const struct attribute shader[] = {{ATTRIBUTE_CODE, size, code}, {ATTRIBUTE_NAME, 3, "sky"}};
    struct attribute uses =
        attribute_from_numbers(ATTRIBUTE_OBJECTS, ids, ARRAY_LENGTH(ids), storage);
    struct capture_writer *writer = scratch_writer();
    capture_writer_object(writer, &(struct capture_object){7, CAPTURE_OBJECT_SHADER, 2, shader});
    capture_writer_object(writer, &(struct capture_object){8, CAPTURE_OBJECT_PIPELINE, 1, &uses});
    capture_writer_destroy(writer);
}

static void an_attribute_may_end_anywhere_near_the_end_of_a_chunk(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof(code); i++)
        code[i] = (uint8_t)(i % 251);
    for (size_t size = sizeof(code) - 150; size <= sizeof(code); size++) {
        write_shader_and_pipeline(size);
        struct capture_file *file = capture_file_open(CAPTURE, NULL);
        struct unordered_reader *reader = unordered_reader_create(file);
        assert_null(unordered_reader_next(reader));

        uint64_t ids[3] = {0};
        const struct capture_object *pipeline = unordered_reader_find(reader, 8);
        assert_int_equal(attribute_to_numbers(pipeline->attributes, ids, ARRAY_LENGTH(ids)), 2);
        assert_int_equal(ids[1], UINT64_MAX);
        const struct capture_object *shader = unordered_reader_find(reader, ids[0]);
        assert_int_equal(shader->attribute_count, 2);
        assert_int_equal(shader->attributes[0].size, size);
        assert_int_equal(memcmp(shader->attributes[0].bytes, code, size), 0);
        assert_string_equal(shader->attributes[1].bytes, "sky");
        unordered_reader_destroy(reader);
        capture_file_close(file);
    }
}

static void the_reader_of_objects_reports_each_failed_allocation(void **state)
{
    (void)state;
    write_shader_and_pipeline(sizeof(code));
    struct capture_file *file = capture_file_open(CAPTURE, NULL);
    for (long count = 0; count < 20; count++) {
        struct unordered_reader *reader = unordered_reader_create(file);
        memory_fail_after(count);
        assert_null(unordered_reader_next(reader));
        memory_fail_after(-1);
        const struct capture_object *last = unordered_reader_find(reader, 8);
        bool failed = unordered_reader_status(reader)->state == CAPTURE_FAILED;
        assert_int_equal(failed, !last || last->attribute_count == 0);
        assert_false(failed && count == 19);
        unordered_reader_destroy(reader);
    }
    capture_file_close(file);
}

/* Returns the state in which the reading ended, or CAPTURE_FAILED if the file was refused. */
static enum capture_state read_to_end(const char *path, uint64_t *records)
{
    struct capture_error error;
    struct capture_file *file = capture_file_open(path, &error);
    *records = 0;
    if (!file) {
        assert_true(strlen(error.message) > 0);
        return CAPTURE_FAILED;
    }
    struct capture_reader *reader = capture_reader_create(file, false);
    struct record record;
    while (capture_reader_record(reader, &record) == READER_RECORD)
        assert_int_equal(record.cpu_begin_ns, START_NS + (*records)++);
    enum capture_state state = capture_reader_status(reader)->state;
    capture_reader_destroy(reader);
    capture_file_close(file);
    return state;
}

static void write_present(struct capture_writer *writer, uint64_t sequence)
{
    struct record record = {
        .type = RECORD_PRESENT, .sequence = sequence, .cpu_begin_ns = START_NS + sequence};
    capture_writer_record(writer, &record);
    capture_writer_flush(writer);
}

static void no_changed_or_missing_byte_goes_unnoticed(void **state)
{
    (void)state;
    scratch_info.catalog = NULL;
    scratch_info.column_count = 0;
    struct capture_writer *writer = scratch_writer();
    for (uint64_t sequence = 0; sequence < 3; sequence++) {
        capture_writer_cost(writer, &(struct layer_cost){.submits = sequence});
        write_present(writer, sequence);
    }
    capture_writer_destroy(writer);
    uint8_t whole[1024], bytes[1024];
    size_t size = read_file(CAPTURE, whole, sizeof(whole));
    uint64_t records;
    assert_int_equal(read_to_end(CAPTURE, &records), CAPTURE_CLOSED);
    assert_int_equal(records, 3);

    for (size_t at = 0; at < size; at++) {
        memcpy(bytes, whole, size);
        bytes[at] ^= 1 << at % 8;
        write_file(CAPTURE, bytes, size);
        assert_in_range(read_to_end(CAPTURE, &records), CAPTURE_DAMAGED, CAPTURE_FAILED);

        memcpy(bytes + at, whole + at + 1, size - at - 1);
        write_file(CAPTURE, bytes, size - 1);
        assert_in_range(read_to_end(CAPTURE, &records), CAPTURE_CUT, CAPTURE_FAILED);

        write_file(CAPTURE, whole, at);
        enum capture_state cut = read_to_end(CAPTURE, &records);
        assert_true(cut == CAPTURE_CUT || (cut == CAPTURE_FAILED && records == 0));
    }
}

static void a_process_never_replaces_its_own_captures(void **state)
{
    (void)state;
    const char *names[] = {"a.tally", "a-2.tally", "a-3.tally"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        assert_int_not_equal(access(names[i], F_OK), 0);
        capture_writer_destroy(capture_writer_create(CAPTURE, &scratch_info));
        assert_int_equal(access(names[i], F_OK), 0);
    }
    assert_null(capture_writer_create("none", &scratch_info));
    assert_int_not_equal(access("none", F_OK), 0);
}

static int next_descriptor(void)
{
    int descriptor = open("/dev/null", O_RDONLY);
    close(descriptor);
    return descriptor;
}

static void a_descriptor_that_the_program_reused_is_left_alone(void **state)
{
    (void)state;
    int descriptor = next_descriptor();
    struct capture_writer *writer = scratch_writer();
    assert_int_equal(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
    close(descriptor);
    assert_int_equal(open("saved game", O_WRONLY | O_CREAT, 0600), descriptor);
    write_present(writer, 0);
    assert_false(capture_writer_is_live(writer));
    capture_writer_destroy(writer);

    struct stat status;
    assert_int_equal(fstat(descriptor, &status), 0);
    assert_int_equal(status.st_size, 0);
    close(descriptor);
}

static void a_closed_standard_stream_does_not_become_the_capture(void **state)
{
    (void)state;
    int saved = dup(STDIN_FILENO);
    close(STDIN_FILENO);
    struct capture_writer *writer = scratch_writer();
    assert_int_equal(next_descriptor(), STDIN_FILENO);
    capture_writer_destroy(writer);
    dup2(saved, STDIN_FILENO);
    close(saved);
}

static void a_forked_child_writes_nothing(void **state)
{
    (void)state;
    struct capture_writer *writer = scratch_writer();
    for (int abandons = 0; abandons < 2; abandons++) {
        pid_t child = fork();
        if (child == 0) {
            if (abandons)
                capture_writer_abandon(writer);
            write_present(writer, 0);
            capture_writer_destroy(writer);
            _exit(0);
        }
        assert_int_equal(waitpid(child, NULL, 0), child);
    }
    uint64_t records;
    assert_int_equal(read_to_end(CAPTURE, &records), CAPTURE_GROWING);
    assert_int_equal(records, 0);
    capture_writer_destroy(writer);
    assert_int_equal(read_to_end(CAPTURE, &records), CAPTURE_CLOSED);
}

static void without_memory_there_is_no_file(void **state)
{
    (void)state;
    memory_fail_after(0);
    struct capture_writer *writer = capture_writer_create(CAPTURE, &scratch_info);
    assert_null(writer);
    write_present(writer, 0);
    capture_writer_destroy(writer);
    assert_int_not_equal(access(CAPTURE, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(records_come_back_in_order_however_they_were_written),
        cmocka_unit_test(an_empty_segment_between_draws_takes_one_byte),
        SCRATCH_TEST(an_attribute_may_end_anywhere_near_the_end_of_a_chunk),
        SCRATCH_TEST(the_reader_of_objects_reports_each_failed_allocation),
        SCRATCH_TEST(no_changed_or_missing_byte_goes_unnoticed),
        SCRATCH_TEST(a_process_never_replaces_its_own_captures),
        SCRATCH_TEST(a_descriptor_that_the_program_reused_is_left_alone),
        SCRATCH_TEST(a_closed_standard_stream_does_not_become_the_capture),
        SCRATCH_TEST(a_forked_child_writes_nothing),
        SCRATCH_TEST(without_memory_there_is_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
