#include "common/counters/counter_list.h"
#include "common/counters/device_counters.h"
#include "common/counters/plan.h"
#include "common/counters/values.h"
#include "common/util/memory.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/unit.h"

static struct counter_error error;

static const struct counter *named(const struct catalog *catalog, const char *name)
{
    const struct counter *counter = catalog_at(catalog, catalog_find(catalog, name, &error));
    if (!counter)
        fail_msg("%s", error.message);
    return counter;
}

static void assert_error_contains(const char *words)
{
    if (!strstr(error.message, words))
        fail_msg("expected \"%s\" in: %s", words, error.message);
}

static void a_counter_is_offered_on_the_families_that_can_count_it(void **state)
{
    (void)state;
    struct fake_device *device = fake_device(6, 1, 6);
    device->families[0].builtins &= ~(BUILTIN_MESH | BUILTIN_OCCLUSION);
    struct catalog *catalog = fake_catalog(device);
    assert_int_equal(named(catalog, "draws")->definition.families, 7);
    assert_int_equal(named(catalog, "gpu_time_ns")->definition.families, 3);
    assert_int_equal(named(catalog, "cs_invocations")->definition.families, 3);
    assert_int_equal(named(catalog, "fragments_per_second")->definition.families, 1);
    assert_int_equal(named(catalog, "Mesh_Invocations")->index, BUILTIN_MESH_INVOCATIONS);
    assert_false(counter_is_offered(named(catalog, "mesh_invocations")));
    assert_false(counter_is_offered(named(catalog, "depth_pass_percent")));

    const struct counter *shared = named(catalog, "hw_counter_4");
    assert_ptr_equal(named(catalog, "COUNTER 4"), shared);
    assert_int_equal(shared->definition.families, 3);
    assert_int_equal(shared->family_indices[0], 4);
    assert_int_equal(shared->family_indices[1], 0);
    assert_int_equal(named(catalog, "hw_counter_5")->definition.families, 1);
    assert_int_equal(named(catalog, "hw_counter_5")->index + 1, catalog_count(catalog));
    assert_null(catalog_at(catalog, catalog_count(catalog)));
    catalog_destroy(catalog);
}

static void an_unknown_name_suggests_the_nearest_one(void **state)
{
    (void)state;
    struct catalog *catalog = fake_catalog(fake_device(2, 1, 2));
    const char *const pairs[][2] = {{"overdrw", "'overdraw'"},
                                    {"GPU_TIME", "'gpu_time_ns'"},
                                    {"ia_verticies", "'ia_vertices'"},
                                    {"culled", "'culled_percent'"},
                                    {"counter_1", "'hw_counter_1'"}};
    for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
        assert_int_equal(catalog_find(catalog, pairs[i][0], &error), COUNTER_NONE);
        assert_int_equal(error.status, COUNTER_UNKNOWN);
        assert_error_contains(pairs[i][1]);
    }
    assert_int_equal(catalog_find(catalog, "", NULL), COUNTER_NONE);
    catalog_destroy(catalog);

    catalog = fake_catalog(fake_device(0, 1, 1));
    assert_int_equal(catalog_find(catalog, "hw_draws", &error), COUNTER_NONE);
    assert_error_contains("no hardware counters");
    catalog_destroy(catalog);
}

static void a_drivers_names_become_identifiers(void **state)
{
    (void)state;
    struct fake_device *device = fake_device(6, 1, 6);
    const char *const names[] = {" L2 hits (%) ", "Waves", "waves", "\xe6\xb3\xa2", "draws"};
    device->families[1].hardware_count = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        snprintf(device->texts[0][i].name, VK_MAX_DESCRIPTION_SIZE, "%s", names[i]);
    memset(device->texts[0][5].name, 'x', VK_MAX_DESCRIPTION_SIZE);

    struct catalog *catalog = fake_catalog(device);
    const char *const wanted[] = {"hw_l2_hits_percent", "hw_waves", "hw_waves_2", "hw_counter",
                                  "hw_draws"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        assert_string_equal(named(catalog, wanted[i])->definition.driver_name, names[i]);
    const struct counter *longest = catalog_at(catalog, catalog_count(catalog) - 1);
    assert_in_range(strlen(longest->definition.name), 100, COUNTER_NAME_MAX);
    assert_int_equal(named(catalog, "draws")->index, COUNTER_DRAWS);
    catalog_destroy(catalog);
}

static void a_drivers_units_and_scopes_carry_over(void **state)
{
    (void)state;
    struct fake_device *device = fake_device(6, 1, 6);
    device->families[1].hardware_count = 0;
    device->hardware[0][0].scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR;
    device->hardware[0][1].scope = VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR;
    device->hardware[0][2].unit = VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR;
    device->hardware[0][3].unit = VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR;
    device->texts[0][3].flags = VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR;
    snprintf(device->texts[0][4].name, VK_MAX_DESCRIPTION_SIZE, "Issue rate");

    struct catalog *catalog = fake_catalog(device);
    assert_false(counter_is_offered(named(catalog, "hw_counter_0")));
    assert_int_equal(named(catalog, "hw_counter_1")->definition.flags, COUNTER_RENDER_PASS_SCOPE);
    assert_int_equal(named(catalog, "hw_counter_2")->definition.unit, UNIT_PERCENT);
    assert_int_equal(named(catalog, "hw_counter_2")->definition.merge, MERGE_NONE);
    assert_int_equal(named(catalog, "hw_counter_3")->definition.merge, MERGE_SUM);
    assert_int_equal(named(catalog, "hw_counter_3")->definition.flags, COUNTER_SEES_OTHER_WORK);
    assert_int_equal(named(catalog, "hw_issue_rate")->definition.merge, MERGE_NONE);
    catalog_destroy(catalog);

    /* A counter that needs two runs by itself is not offered. */
    catalog = fake_catalog(fake_device(1, 1, 0));
    assert_false(counter_is_offered(named(catalog, "hw_counter_0")));
    catalog_destroy(catalog);
}

static void each_storage_type_keeps_its_value(void **state)
{
    (void)state;
    /* In the order of VkPerformanceCounterStorageKHR; unused bytes hold anything. */
    VkPerformanceCounterResultKHR results[6];
    memset(results, 0x5a, sizeof(results));
    results[0].int32 = -7;
    results[1].int64 = -5000000000;
    results[2].uint32 = 4000000000;
    results[3].uint64 = UINT64_C(1) << 63;
    results[4].float32 = 0.25F;
    results[5].float64 = 0.1;
    const double expected[] = {-7, -5e9, 4e9, 0x1p63, 0.25, 0.1};

    struct fake_device *device = fake_device(6, 1, 6);
    for (uint32_t i = 0; i < 6; i++)
        device->hardware[0][i].storage = (VkPerformanceCounterStorageKHR)i;
    struct catalog *catalog = fake_catalog(device);
    for (uint32_t i = 0; i < 6; i++) {
        const struct counter *counter = catalog_at(catalog, named(catalog, "Counter 0")->index + i);
        uint64_t bits = device_counters_value(counter, &results[i]);
        assert_true(counter_value_as_double(counter->definition.type, bits) == expected[i]);
    }
    catalog_destroy(catalog);
}

static void uuids_differ_and_never_change(void **state)
{
    (void)state;
    struct catalog *catalog = catalog_create(NULL);
    for (uint32_t a = 0; a < catalog_count(catalog); a++) {
        for (uint32_t b = 0; b < a; b++)
            assert_memory_not_equal(catalog_at(catalog, a)->definition.uuid,
                                    catalog_at(catalog, b)->definition.uuid, VK_UUID_SIZE);
    }
    char text[COUNTER_UUID_TEXT_SIZE];
    counter_uuid_text(named(catalog, "fs_invocations")->definition.uuid, text);
    assert_string_equal(text, "555d5961-926e-8136-8946-c09c6f959a63");
    catalog_destroy(catalog);
}

static void stored_definitions_make_the_same_catalog(void **state)
{
    (void)state;
    struct catalog *writer = fake_catalog(fake_device(4, 1, 4));
    assert_true(catalog_define(writer, "cost_ns=gpu_time_ns/hw_counter_3", &error));
    struct catalog *reader = catalog_create(NULL);
    assert_false(counter_is_offered(named(reader, "overdraw")));
    for (uint32_t index = 0, restored = 0; index < catalog_count(writer); index++) {
        const struct counter_definition *stored = &catalog_at(writer, index)->definition;
        assert_true(catalog_restore(reader, stored, &restored, &error));
        assert_int_equal(catalog_at(reader, restored)->definition.families, stored->families);
    }
    catalog_destroy(writer);
    assert_int_equal(named(reader, "cost_ns")->definition.unit, UNIT_NANOSECONDS);
    assert_true(catalog_define(reader, "later=cost_ns*hw_counter_1", &error));
    assert_int_equal(named(reader, "later")->formula->input_count, 3);

    const struct counter_definition good = named(reader, "cost_ns")->definition;
    struct counter_definition bad[] = {good, good, good, good, good};
    bad[0].name = "no identifier";
    bad[1].unit = UNIT_COUNT;
    bad[2].name = "draws";
    bad[3].uuid[0] ^= 1;
    bad[4].name = bad[4].formula = "itself";
    uint32_t count = catalog_count(reader);
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(catalog_restore(reader, &bad[i], &(uint32_t){0}, &error));
    assert_int_equal(catalog_count(reader), count);
    catalog_destroy(reader);
}

static void a_stored_formula_of_the_user_shadows_a_shipped_counter(void **state)
{
    (void)state;
    struct catalog *catalog = catalog_create(NULL);
    assert_true(catalog_define(catalog, "mine=2*draws", &error));
    struct counter_definition stored = named(catalog, "mine")->definition;
    stored.name = "fs_invocations";
    uint32_t count = catalog_count(catalog), index;
    for (int again = 0; again < 2; again++) {
        assert_true(catalog_restore(catalog, &stored, &index, &error));
        assert_int_equal(index, count);
    }
    assert_int_equal(named(catalog, "FS_invocations")->index, count);
    assert_true(catalog_define(catalog, "later=fs_invocations+1", &error));
    assert_int_equal(named(catalog, "later")->formula->inputs[0], COUNTER_DRAWS);
    assert_int_equal(named(catalog, "overdraw")->formula->inputs[0], BUILTIN_FS_INVOCATIONS);
    catalog_destroy(catalog);
}

static void a_list_accepts_any_case_spaces_and_quotes(void **state)
{
    (void)state;
    struct fake_device *device = fake_device(4, 1, 4);
    device->families[0].builtins &= ~BUILTIN_MESH;
    struct catalog *catalog = fake_catalog(device);
    const struct {
        const char *list;
        uint32_t count; /* besides the counters that the CPU knows */
    } cases[] = {
        {"", 0},         {"time", 3},          {" 'Time' ,, \"OCCLUSION\",\r\n", 4},
        {"hardware", 4}, {"time overdraw", 4}, {"Counter 1, hw_counter_1, counter 2", 2},
        {"derived", 15}, {"statistics", 11},   {"all", 3 + 11 + 1 + 15 + 4},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct selection *selection = selection_create(catalog);
        assert_true(selection_add_list(selection, cases[i].list, &error));
        assert_int_equal(selection_count(selection), cases[i].count + CPU_COUNTER_COUNT);
        selection_destroy(selection);
    }

    struct selection *selection = selection_create(catalog);
    assert_false(selection_add_list(selection, "mesh_invocations,statistic,occlusion", &error));
    assert_error_contains("'statistic' (did you mean 'statistics'?)");
    assert_true(selection_is_enabled(selection, BUILTIN_SAMPLES_PASSED));
    assert_false(selection_is_enabled(selection, BUILTIN_MESH_INVOCATIONS));
    assert_true(selection_is_requested(selection, BUILTIN_MESH_INVOCATIONS));
    assert_false(selection_add_list(selection, "mesh_invocations", &error));
    assert_int_equal(error.status, COUNTER_NOT_OFFERED);
    selection_destroy(selection);
    catalog_destroy(catalog);
}

static void a_list_is_split_at_spaces_only_outside_a_drivers_name(void **state)
{
    (void)state;
    struct catalog *catalog = fake_catalog(fake_device(2, 1, 2));
    const char *text = u8"'Counter 1; time  tme ,\u00a0\u201cdraws\u201d,, Countr 1,ALL'";
    const struct {
        const char *text, *counter;
        uint32_t groups;
    } expected[] = {
        {"Counter 1", "hw_counter_1", 0},
        {"time", NULL, 1 << GROUP_TIME},
        {"tme", NULL, 0},
        {"draws", "draws", 0},
        {"Countr 1", NULL, 0},
        {"ALL", NULL, (1 << GROUP_COUNT) - 1 - (1 << GROUP_SHADER)},
    };
    struct counter_list list = {.catalog = catalog, .rest = text};
    struct counter_list_item item;
    for (size_t i = 0; i < ARRAY_LENGTH(expected); i++) {
        assert_true(counter_list_next(&list, &item));
        assert_string_equal(item.text, expected[i].text);
        assert_ptr_equal(item.counter,
                         expected[i].counter ? named(catalog, expected[i].counter) : NULL);
        assert_int_equal(item.groups, expected[i].groups);
    }
    assert_false(counter_list_next(&list, &item));
    assert_true(counter_list_contains(catalog, text, "TIME"));
    assert_false(counter_list_contains(catalog, text, "hardware"));
    catalog_destroy(catalog);
}

static void a_refused_definition_leaves_no_name_behind(void **state)
{
    (void)state;
    struct catalog *catalog = catalog_create(NULL);
    uint32_t next = catalog_count(catalog);
    assert_false(catalog_define(catalog, "first=1; second=(", &error));
    assert_int_equal(catalog_find(catalog, "first", NULL), COUNTER_NONE);
    assert_true(catalog_define(catalog, "other=1", &error));
    assert_int_equal(catalog_find(catalog, "first", NULL), COUNTER_NONE);
    assert_true(catalog_define(catalog, "first=2", &error));
    assert_int_equal(catalog_find(catalog, "first", NULL), next + 1);
    catalog_destroy(catalog);
}

/* The first release had 19 measured and 14 derived counters, then the driver's, then the user's. */
static void new_shipped_counters_come_last_in_the_public_order(void **state)
{
    (void)state;
    struct catalog *catalog = fake_catalog(fake_device(2, 1, 2));
    assert_true(catalog_define(catalog, "mine=1", &error));
    const char *const names[] = {[14] = "draws",
                                 [18] = "gpu_busy_percent",
                                 [32] = "cs_invocations_per_second",
                                 [33] = "hw_counter_0",
                                 [35] = "mine",
                                 [36] = "barriers",
                                 [40] = "transfer_bytes_per_second",
                                 [41] = "alu_instructions"};
    for (uint32_t position = 0; position < ARRAY_LENGTH(names); position++) {
        if (names[position])
            assert_ptr_equal(catalog_in_public_order(catalog, position),
                             named(catalog, names[position]));
    }
    catalog_destroy(catalog);
}

static void only_settings_that_need_shader_counters_ask_for_them(void **state)
{
    (void)state;
    const struct {
        const char *list, *definitions;
        bool asks;
    } cases[] = {
        {NULL, NULL, false},
        {"all,derived,hardware", "x=draws", false},
        {"time SHADER", NULL, true},
        {"tme,fs_discards", "", true},
        {"lane_use_percent", "x=(", true},
        {"time", "x=alu_per_vertex/hw_cycles", true},
        /* These settings were valid before the names were shipped. */
        {"shader", "shader=vs_invocations+fs_invocations", false},
        {"alu_per_fragment", "alu_per_fragment=loaded_bytes/2; loaded_bytes=hw_loads", false},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_int_equal(selection_asks_for_shaders(cases[i].list, cases[i].definitions),
                         cases[i].asks);
    assert_true(selection_check("shader", "shader=vs_invocations+fs_invocations", &error));
}

static void every_cpu_counter_is_summed_and_is_absent_after_an_unknown_command(void **state)
{
    (void)state;
    struct catalog *catalog = fake_catalog(fake_device(0, 1, 1));
    struct event segment = {.type = EVENT_SEGMENT};
    for (enum cpu_counter cpu = 0; cpu < CPU_COUNTER_COUNT; cpu++)
        segment.segment.cpu_counts[cpu] = 10 + cpu;
    const struct sum_layout layout = {0};
    struct segment_sum inner = {0}, outer = {0};
    segment_sum_add(&inner, &layout, &segment);
    segment_sum_add(&inner, &layout, &segment);
    segment_sum_merge(&outer, &layout, &inner);
    segment.flags = SCOPE_UNKNOWN_COMMAND;
    segment_sum_add(&inner, &layout, &segment);

    for (enum cpu_counter cpu = 0; cpu < CPU_COUNTER_COUNT; cpu++) {
        const struct counter *counter = named(catalog, cpu_counter_name(cpu));
        struct counter_value value = values_read(&(struct scope_sums){.counts = &outer}, counter);
        assert_int_equal(value.reasons, 0);
        assert_int_equal(value.bits, 2 * (10 + cpu));
        value = values_read(&(struct scope_sums){.counts = &inner}, counter);
        assert_int_equal(value.reasons, SCOPE_UNKNOWN_COMMAND);
    }
    catalog_destroy(catalog);
}

static void a_list_is_checked_without_a_device(void **state)
{
    (void)state;
    assert_true(selection_check("all,mesh_invocations,HW_anything", NULL, &error));
    assert_true(selection_check("mine", "mine=hw_waves/draws", &error));
    assert_false(selection_check("time,ovedraw", NULL, &error));
    assert_error_contains("'overdraw'");
    assert_false(selection_check("time", "mine=draws/", &error));
    assert_int_equal(error.column, 12);
}

static void a_selection_holds_only_offered_counters(void **state)
{
    (void)state;
    struct fake_device *device = fake_device(0, 1, 1);
    device->families[0].builtins = BUILTIN_GRAPHICS;
    struct catalog *catalog = fake_catalog(device);
    struct selection *selection = selection_create(catalog);
    assert_true(
        selection_set(selection, catalog_find(catalog, "IA_PRIMITIVES", &error), true, &error));
    assert_true(selection_set(selection, COUNTER_GPU_TIME_NS, true, &error));
    assert_int_equal(selection_next(selection, 0), BUILTIN_IA_PRIMITIVES);
    assert_int_equal(selection_next(selection, BUILTIN_IA_PRIMITIVES + 1), COUNTER_GPU_TIME_NS);
    assert_int_equal(selection_next(selection, COUNTER_GPU_TIME_NS + 1), COUNTER_NONE);

    assert_false(selection_set(selection, BUILTIN_SAMPLES_PASSED, true, &error));
    assert_int_equal(error.status, COUNTER_NOT_OFFERED);
    assert_false(selection_set(selection, catalog_count(catalog), true, &error));
    assert_int_equal(selection_count(selection), 2);
    assert_true(selection_set(selection, COUNTER_GPU_TIME_NS, false, &error));
    assert_int_equal(selection_count(selection), 1);
    assert_true(selection_set(selection, COUNTER_GPU_TIME_NS, true, &error));
    assert_int_equal(selection_count(selection), 2);

    fake_select_all(selection, true);
    assert_true(selection_is_enabled(selection, BUILTIN_FS_INVOCATIONS));
    assert_false(selection_is_requested(selection, BUILTIN_SAMPLES_PASSED));
    fake_select_all(selection, false);
    assert_int_equal(selection_count(selection), 0);
    selection_destroy(selection);
    catalog_destroy(catalog);
}

/* Returns the number of counter passes, or 0 after a failure. */
static uint32_t plan_from_scratch(enum plan_strategy strategy)
{
    struct catalog *catalog = fake_catalog(fake_device(4, 1, 2));
    struct selection *selection = catalog ? selection_create(catalog) : NULL;
    struct plan *plan = NULL;
    error.status = COUNTER_NO_MEMORY;
    if (selection &&
        catalog_define(catalog, "a=b+hw_counter_0; b=hw_counter_1+hw_counter_2", &error) &&
        selection_add_list(selection, "time,hardware,overdraw,a,b", &error))
        plan = plan_create(selection, strategy);
    assert_int_equal(error.status, COUNTER_NO_MEMORY);
    uint32_t passes = plan ? plan->pass_count : 0;
    plan_destroy(plan);
    selection_destroy(selection);
    catalog_destroy(catalog);
    return passes;
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    const uint32_t expected[] = {[PLAN_FEWEST] = 2, [PLAN_TIME_APART] = 3, [PLAN_ONE_EACH] = 10};
    for (enum plan_strategy strategy = 0; strategy < PLAN_STRATEGY_COUNT; strategy++) {
        for (long allowed = 0, all_tried = false; !all_tried; allowed++) {
            memory_fail_after(allowed);
            uint32_t passes = plan_from_scratch(strategy);
            assert_true(passes == 0 || passes == expected[strategy]);
            /* If the injected failure has not happened yet, every allocation has been tried. */
            void *probe = memory_alloc(1, 1);
            all_tried = probe == NULL;
            memory_free(probe);
            assert_true(!all_tried || passes > 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_is_offered_on_the_families_that_can_count_it),
        cmocka_unit_test(an_unknown_name_suggests_the_nearest_one),
        cmocka_unit_test(a_drivers_names_become_identifiers),
        cmocka_unit_test(a_drivers_units_and_scopes_carry_over),
        cmocka_unit_test(each_storage_type_keeps_its_value),
        cmocka_unit_test(uuids_differ_and_never_change),
        cmocka_unit_test(stored_definitions_make_the_same_catalog),
        cmocka_unit_test(a_stored_formula_of_the_user_shadows_a_shipped_counter),
        cmocka_unit_test(a_list_accepts_any_case_spaces_and_quotes),
        cmocka_unit_test(a_list_is_split_at_spaces_only_outside_a_drivers_name),
        cmocka_unit_test(a_refused_definition_leaves_no_name_behind),
        cmocka_unit_test(only_settings_that_need_shader_counters_ask_for_them),
        cmocka_unit_test(new_shipped_counters_come_last_in_the_public_order),
        cmocka_unit_test(every_cpu_counter_is_summed_and_is_absent_after_an_unknown_command),
        cmocka_unit_test(a_list_is_checked_without_a_device),
        cmocka_unit_test(a_selection_holds_only_offered_counters),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
