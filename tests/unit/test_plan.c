#include "common/counters/plan.h"
#include "common/util/memory.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/unit.h"

#define SEEDS 400

struct scene {
    struct fake_device *device;
    struct catalog *catalog;
    struct plan *plan;
};

static struct scene scene_of(struct fake_device *device, const char *definitions, const char *list,
                             enum plan_strategy strategy)
{
    struct scene scene = {device, fake_catalog(device), NULL};
    struct selection *selection = selection_create(scene.catalog);
    assert_true(catalog_define(scene.catalog, definitions, NULL));
    assert_true(selection_add_list(selection, list, NULL));
    selection_add_defined(selection);
    scene.plan = plan_create(selection, strategy);
    selection_destroy(selection);
    return scene;
}

static void scene_finish(struct scene *scene)
{
    plan_destroy(scene->plan);
    catalog_destroy(scene->catalog);
}

static const struct plan_entry *entry_of(const struct scene *scene, const char *name)
{
    return plan_find(scene->plan, catalog_find(scene->catalog, name, NULL));
}

static void a_derived_counter_collects_its_inputs(void **state)
{
    (void)state;
    struct scene scene = scene_of(fake_device(0, 1, 1), "", "vertex_reuse", PLAN_FEWEST);
    assert_int_equal(scene.plan->pass_count, 1);
    const struct pass_queries *queries = plan_queries(scene.plan, 0, 0);
    assert_false(queries->time);
    assert_int_equal(queries->builtins,
                     BUILTIN_BIT(BUILTIN_IA_VERTICES) | BUILTIN_BIT(BUILTIN_VS_INVOCATIONS));
    assert_int_equal(plan_queries(scene.plan, 0, 1)->builtins, 0);
    assert_int_equal(plan_queries(scene.plan, 1, 0)->builtins, 0);
    assert_null(entry_of(&scene, "ia_vertices"));
    assert_true(plan_collects(scene.plan, BUILTIN_IA_VERTICES));
    assert_false(plan_collects(scene.plan, BUILTIN_FS_INVOCATIONS));
    scene_finish(&scene);
}

static void a_shared_input_is_collected_twice_to_keep_each_formula_in_one_pass(void **state)
{
    (void)state;
    struct scene scene = scene_of(fake_device(3, 1, 2),
                                  "a=hw_counter_0/hw_counter_1; b=hw_counter_0/hw_counter_2;"
                                  "c=hw_counter_0+hw_counter_1+hw_counter_2",
                                  "hardware", PLAN_FEWEST);
    assert_int_equal(scene.plan->pass_count, 2);
    assert_memory_equal(plan_queries(scene.plan, 0, 0)->hardware_indices, ((uint32_t[]){0, 1}), 8);
    assert_memory_equal(plan_queries(scene.plan, 1, 0)->hardware_indices, ((uint32_t[]){0, 2}), 8);
    assert_false(entry_of(&scene, "a")->spans_passes || entry_of(&scene, "b")->spans_passes);
    assert_true(entry_of(&scene, "c")->spans_passes);
    scene_finish(&scene);
}

static void each_strategy_places_time_and_statistics_as_documented(void **state)
{
    (void)state;
    const char *list = "gpu_time_ns,fs_invocations,fragments_per_second,hardware";
    struct scene scene = scene_of(fake_device(4, 1, 2), "", list, PLAN_FEWEST);
    assert_int_equal(scene.plan->pass_count, 2);
    for (uint32_t pass = 0; pass < 2; pass++) {
        assert_true(plan_queries(scene.plan, pass, 0)->time);
        assert_false(plan_queries(scene.plan, pass, 2)->time);
        assert_int_equal(plan_queries(scene.plan, pass, 0)->builtins,
                         BUILTIN_BIT(BUILTIN_FS_INVOCATIONS));
    }
    scene_finish(&scene);

    scene = scene_of(fake_device(4, 1, 2), "", list, PLAN_TIME_APART);
    assert_int_equal(scene.plan->pass_count, 3);
    assert_int_equal(scene.plan->passes[0].count, 1);
    for (uint32_t pass = 0; pass < 3; pass++)
        assert_int_equal(plan_queries(scene.plan, pass, 0)->time, pass == 0);
    assert_true(entry_of(&scene, "fragments_per_second")->spans_passes);
    scene_finish(&scene);

    scene = scene_of(fake_device(4, 1, 2), "", list, PLAN_ONE_EACH);
    assert_int_equal(scene.plan->pass_count, 7);
    assert_int_equal(scene.plan->passes[entry_of(&scene, "fragments_per_second")->pass].count, 2);
    scene_finish(&scene);
}

static void no_pass_is_empty_unless_nothing_needs_a_query(void **state)
{
    (void)state;
    for (enum plan_strategy strategy = 0; strategy < PLAN_STRATEGY_COUNT; strategy++) {
        const char *const lists[] = {"", "gpu_time_ns", "samples_passed"};
        for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
            struct scene scene = scene_of(fake_device(0, 1, 1), "", lists[i], strategy);
            assert_int_equal(scene.plan->pass_count, 1);
            assert_int_equal(scene.plan->passes[0].count, i > 0);
            scene_finish(&scene);
        }
    }
}

static void shader_counters_have_the_last_pass_to_themselves(void **state)
{
    (void)state;
    for (enum plan_strategy strategy = 0; strategy < PLAN_STRATEGY_COUNT; strategy++) {
        struct scene scene =
            scene_of(fake_device(0, 1, 1), "x=alu_instructions/draws", "shader", strategy);
        assert_int_equal(scene.plan->pass_count, 1);
        assert_true(plan_queries(scene.plan, 0, 1)->shaders);
        assert_false(entry_of(&scene, "x")->spans_passes);
        scene_finish(&scene);

        scene =
            scene_of(fake_device(0, 1, 1), "x=gpu_time_ns/alu_instructions", "shader", strategy);
        assert_int_equal(scene.plan->pass_count, 2);
        assert_true(plan_queries(scene.plan, 0, 0)->time);
        assert_true(entry_of(&scene, "x")->spans_passes);
        scene_finish(&scene);

        scene = scene_of(fake_device(4, 1, 2), "", "all,shader", strategy);
        uint32_t last = scene.plan->pass_count - 1;
        for (uint32_t pass = 0; pass <= last; pass++) {
            const struct pass_queries *queries = plan_queries(scene.plan, pass, 0);
            assert_int_equal(queries->shaders, pass == last);
            assert_int_equal(queries->time || queries->builtins || queries->hardware_count,
                             pass < last);
        }
        scene_finish(&scene);
    }
}

static uint32_t random_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)(*seed >> 33) % bound;
}

static struct scene random_scene(uint64_t *seed)
{
    uint32_t count = 1 + random_below(seed, 60);
    uint32_t blocks = 1 + random_below(seed, 6);
    struct scene scene = {.device = fake_device(count, blocks, 1 + random_below(seed, 4))};
    scene.device->room[1] = 1 + random_below(seed, 4);
    scene.catalog = fake_catalog(scene.device);
    const char *const others[] = {"1", "draws", "gpu_time_ns", "overdraw"};
    for (uint32_t i = random_below(seed, 12); i > 0; i--) {
        char text[256];
        int length = snprintf(text, sizeof(text), "d%u=%s", i, others[random_below(seed, 4)]);
        for (uint32_t inputs = random_below(seed, 6); inputs > 0; inputs--)
            length += snprintf(text + length, sizeof(text) - length, "+hw_counter_%u",
                               random_below(seed, count));
        assert_true(catalog_define(scene.catalog, text, NULL));
    }
    return scene;
}

/* Checks the simulated device's limits from the counters' numbers, without the catalog's help. */
static bool numbers_fit(const struct scene *scene, const uint32_t *counters, uint32_t count)
{
    uint32_t first = catalog_find(scene->catalog, "hw_counter_0", NULL);
    uint32_t used[2][FAKE_BLOCKS_MAX] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = counters[i] - first;
        for (uint32_t family = 0; counters[i] >= first && family < 2 - number % 2; family++) {
            if (++used[family][number % scene->device->blocks] > scene->device->room[family])
                return false;
        }
    }
    return true;
}

static void check_entry(const struct scene *scene, uint32_t index, enum plan_strategy strategy)
{
    const struct plan_entry *entry = plan_find(scene->plan, index);
    const struct formula *formula = catalog_at(scene->catalog, index)->formula;
    const uint32_t *inputs = formula ? formula->inputs : &index;
    assert_int_equal(entry->input_count, formula ? formula->input_count : 1);

    bool timed = false, counted = false, apart = false;
    for (uint32_t i = 0; i < entry->input_count; i++) {
        const struct plan_input *input = &entry->inputs[i];
        enum counter_source source = catalog_at(scene->catalog, inputs[i])->definition.source;
        assert_int_equal(input->counter, inputs[i]);
        assert_int_equal(input->pass == PLAN_ANY, source == SOURCE_HOST);
        if (source == SOURCE_HOST)
            continue;
        assert_true(input->pass < scene->plan->pass_count);
        assert_true(input->slot < scene->plan->passes[input->pass].count);
        assert_int_equal(scene->plan->passes[input->pass].counters[input->slot], inputs[i]);
        timed |= source == SOURCE_TIMESTAMPS;
        counted |= source != SOURCE_TIMESTAMPS;
        apart |= input->pass != entry->pass;
    }
    assert_int_equal(entry->spans_passes, apart);
    assert_int_equal(apart, !numbers_fit(scene, inputs, entry->input_count) ||
                                (strategy == PLAN_TIME_APART && timed && counted));
}

static void check_pass(const struct scene *scene, uint32_t index, enum plan_strategy strategy)
{
    const struct plan_pass *pass = &scene->plan->passes[index];
    assert_true(numbers_fit(scene, pass->counters, pass->count));
    uint32_t first = catalog_find(scene->catalog, "hw_counter_0", NULL);
    for (uint32_t family = 0; family < 2; family++) {
        const struct pass_queries *queries = plan_queries(scene->plan, index, family);
        uint32_t found = 0;
        for (uint32_t slot = 0; slot < pass->count; slot++) {
            uint32_t number = pass->counters[slot] - first;
            if (pass->counters[slot] < first || (family == 1 && number % 2 == 1))
                continue;
            assert_int_equal(queries->hardware[found], pass->counters[slot]);
            assert_int_equal(fake_number(scene->device, family, queries->hardware_indices[found++]),
                             number);
        }
        assert_int_equal(queries->hardware_count, found);
        if (strategy == PLAN_TIME_APART && queries->time)
            assert_true(index == 0 && !queries->builtins && !found);
    }
}

static void assert_same_plan(const struct plan *a, const struct plan *b)
{
    assert_int_equal(a->pass_count, b->pass_count);
    for (uint32_t i = 0; i < a->pass_count; i++) {
        assert_int_equal(a->passes[i].count, b->passes[i].count);
        assert_memory_equal(a->passes[i].counters, b->passes[i].counters,
                            a->passes[i].count * sizeof(uint32_t));
    }
    assert_int_equal(a->entry_count, b->entry_count);
    for (uint32_t i = 0; i < a->entry_count; i++)
        assert_memory_equal(a->entries[i].inputs, b->entries[i].inputs,
                            a->entries[i].input_count * sizeof(struct plan_input));
}

static void random_plans_are_complete_fit_the_limits_and_ignore_order(void **state)
{
    (void)state;
    for (uint64_t run = 0; run < SEEDS; run++) {
        uint64_t seed = run;
        struct scene scene = random_scene(&seed);
        struct selection *forwards = selection_create(scene.catalog);
        struct selection *backwards = selection_create(scene.catalog);
        uint32_t wanted[64];
        uint32_t count = 1 + random_below(&seed, ARRAY_LENGTH(wanted));
        for (uint32_t i = 0; i < count; i++) {
            do
                wanted[i] = random_below(&seed, catalog_count(scene.catalog));
            while (counter_is_from_calls(catalog_at(scene.catalog, wanted[i])));
        }
        fake_select_all(backwards, true);
        plan_destroy(plan_create(backwards, PLAN_FEWEST));
        fake_select_all(backwards, false);
        for (uint32_t i = 0; i < count; i++) {
            assert_true(selection_set(forwards, wanted[i], true, NULL));
            assert_true(selection_set(backwards, wanted[count - 1 - i], true, NULL));
        }

        for (enum plan_strategy strategy = 0; strategy < PLAN_STRATEGY_COUNT; strategy++) {
            scene.plan = plan_create(forwards, strategy);
            for (uint32_t i = 0; i < count; i++)
                check_entry(&scene, wanted[i], strategy);
            for (uint32_t pass = 0; pass < scene.plan->pass_count; pass++)
                check_pass(&scene, pass, strategy);
            struct plan *other = plan_create(backwards, strategy);
            assert_same_plan(scene.plan, other);
            plan_destroy(other);
            plan_destroy(scene.plan);
        }
        selection_destroy(forwards);
        selection_destroy(backwards);
        catalog_destroy(scene.catalog);
    }
}

static void counters_without_formulas_take_the_fewest_passes_possible(void **state)
{
    (void)state;
    for (uint64_t seed = 0, run = 0; run < SEEDS / 4; run++) {
        uint32_t count = 1 + random_below(&seed, 200);
        uint32_t blocks = 1 + random_below(&seed, 12);
        uint32_t room = 1 + random_below(&seed, 8);
        struct scene scene = scene_of(fake_device(count, blocks, room), "", "all", PLAN_FEWEST);
        uint32_t fullest_block = (count + blocks - 1) / blocks;
        assert_int_equal(scene.plan->pass_count, (fullest_block + room - 1) / room);
        scene_finish(&scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_derived_counter_collects_its_inputs),
        cmocka_unit_test(a_shared_input_is_collected_twice_to_keep_each_formula_in_one_pass),
        cmocka_unit_test(each_strategy_places_time_and_statistics_as_documented),
        cmocka_unit_test(no_pass_is_empty_unless_nothing_needs_a_query),
        cmocka_unit_test(shader_counters_have_the_last_pass_to_themselves),
        cmocka_unit_test(random_plans_are_complete_fit_the_limits_and_ignore_order),
        cmocka_unit_test(counters_without_formulas_take_the_fewest_passes_possible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
