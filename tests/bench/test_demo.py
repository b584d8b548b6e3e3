"""The demo scene: it passes validation, draws the expected picture, and has the expected counts."""
import pytest

import harness

DEMO = harness.BUILD / "examples/demo/vktally-demo"
WIDTH, HEIGHT = 480, 272
TERRAIN_VERTICES = 6 * 32 * 32
ROCK_VERTICES = 6 * 6 * 6 * 24


def draw_picture(vulkan, **chain):
    run = vulkan.run([DEMO, "--frames", 2, "--picture", "lake.ppm"], **chain)
    header = f"P6\n{WIDTH} {HEIGHT}\n255\n".encode()
    picture = (run.folder / "lake.ppm").read_bytes()
    assert picture.startswith(header)
    return picture[len(header):]


def pixel(picture, x, y):
    return picture[3 * (y * WIDTH + x):][:3]


def test_it_draws_a_blue_lake_in_green_land(vulkan):
    picture = draw_picture(vulkan, layer=False)
    assert len(picture) == 3 * WIDTH * HEIGHT
    red, green, blue = pixel(picture, 240, 200)
    assert blue >= green >= red and blue > 100
    red, green, blue = pixel(picture, 420, 50)
    assert green > red > blue


def test_the_layer_does_not_change_the_picture(vulkan):
    assert draw_picture(vulkan, settings={"detail": "draw"}) == draw_picture(vulkan, layer=False)


def test_the_capture_has_its_labels_names_and_counts(vulkan):
    rows = vulkan.run([DEMO, "--frames", 2, "--work", 10], {"detail": "draw"}).rows
    assert rows.of("frame").column("frame") == [0, 1]
    frame = rows.of(frame=1)
    assert frame.of("render_pass").column("name") == ["shadow map", "forward"]
    assert frame.one("label", name="shadows").ia_vertices == TERRAIN_VERTICES + ROCK_VERTICES
    assert frame.one("label", name="post-process").cs_invocations == WIDTH * HEIGHT
    assert frame.of("draw").column("pipeline") == [
        "terrain depth", "rock depth", "grass", "stone", "water waves", "smoke blend"]


@pytest.mark.no_asan
def test_counting_leads_to_the_loop_of_the_water_and_keeps_the_picture(vulkan):
    arguments = [DEMO, "--frames", 2, "--work", 20, "--picture", "lake.ppm"]
    run = vulkan.run(arguments, {"detail": "draw", "counters": "time,occlusion,shader"})
    timed, counted = sorted(run.rows.of("draw", pipeline="water waves"),
                            key=lambda row: row.gpu_time_ns is None)
    # Each of 120 rounds has 14 instructions, and the rest of water.frag has 15.
    assert counted.fs_alu_instructions == timed.samples_passed * (120 * 14 + 15)
    assert counted.fs_texture_instructions == timed.samples_passed
    source = (harness.SOURCE / "examples/demo/shaders/water.frag").read_text().splitlines()
    line, = (number for number, text in enumerate(source, 1) if "for (" in text)
    listing = harness.tool("annotate", run.capture).stdout
    assert f"water.frag:{line}" in listing and source[line].strip() in listing
    plain = vulkan.run(arguments, layer=False, validation=False)
    assert (run.folder / "lake.ppm").read_bytes() == (plain.folder / "lake.ppm").read_bytes()


def test_the_overdraw_option_adds_smoke_and_the_work_option_changes_no_statistic(vulkan):
    def labels(*arguments):
        return vulkan.run([DEMO, "--frames", 1, *arguments]).rows.of("label")

    plain, harder, smoky = labels("--work", 10), labels("--work", 20), labels("--overdraw", 6)
    assert harder.column("fs_invocations") == plain.column("fs_invocations")
    assert smoky.one(name="smoke").ia_vertices == 6 * (6 + 6)
    assert smoky.one(name="smoke").fs_invocations > plain.one(name="smoke").fs_invocations


@pytest.mark.once
@pytest.mark.parametrize("arguments", ["--frames 0", "--work 1.5", "--overdraw -1", "--x", "lake"])
def test_invalid_arguments_exit_with_status_2(vulkan, arguments):
    run = vulkan.run([DEMO, *arguments.split()], layer=False, status=2)
    assert arguments.split()[0] in run.stderr
