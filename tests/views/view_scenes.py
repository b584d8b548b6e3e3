"""Captures that the tests of several views share."""

from captures.tally import START_NS, Capture

MS, MIB = 1_000_000, 1 << 20

# Names that need escaping, each with the text that it becomes when made valid UTF-8.
NAMES = {
    b'"quoted", back\\slash': '"quoted", back\\slash',
    b"two\nlines": "two\nlines",
    b"\x1b]2;title\x07\x1b[2Jred": "\x1b]2;title\x07\x1b[2Jred",
    b"</script><img src=x onerror=alert(1)><!--<script>":
        "</script><img src=x onerror=alert(1)><!--<script>",
    b"=1+1 %s%n": "=1+1 %s%n",
    b"bad \xff\xc3 bytes": "bad \\xff\\xc3 bytes",
    "影 ü 🙂".encode(): "影 ü 🙂",
}


def write_names(path):
    """One frame with a label for each of NAMES. The other names in it need escaping too."""
    markup = "</script><b>\x1b[31m"
    with Capture(path, program=markup, device=markup, queues=[markup]) as capture:
        with capture.submit():
            for name in NAMES:
                with capture.label(name):
                    capture.draw(1000, pipeline=name, ia_vertices=3)
        capture.present()
    return path


def game_frame(capture, shadows_ns=1_000_000):
    """Shadows of 900 vertices, then 3 ms of lighting with 30 + 6 vertices, then 1 ms of waiting."""
    with capture.submit():
        with capture.label("shadows"):
            capture.draw(shadows_ns, pipeline="depth", ia_vertices=900)
        with capture.label("lighting"):
            capture.draw(2_000_000, pipeline="sun", ia_vertices=30, fs_invocations=4096)
            capture.draw(1_000_000, pipeline="lamps", ia_vertices=6, fs_invocations=100)
    capture.present(wait_ns=1_000_000)


def numbered_frame(capture, number):
    """A label with the frame's number, around 10 ms: two shadow passes of 2 and 4 ms, whose size
    changes in each frame, 3 ms of barriers, and 1 ms of sky."""
    with capture.submit(), capture.label(f"Frame {number}"):
        for ms in (2, 4):
            with capture.label("shadow"), capture.render_pass(100 + number, 64):
                capture.draw(ms * 1_000_000, pipeline="depth", ia_vertices=300)
        capture.segment(3_000_000)
        capture.draw(1_000_000, pipeline="sky", ia_vertices=3)
    capture.present()


def write_numbered(path, frames):
    with Capture(path) as capture:
        for number in range(frames):
            numbered_frame(capture, number)
    return path


def write_game(path):
    """Twenty frames of 4 ms; in frame 13 the shadows take 9 ms instead of 1 ms."""
    with Capture(path) as capture:
        for frame in range(20):
            game_frame(capture, 9 * MS if frame == 13 else MS)
    return path


def write_hitches(path, frames=40, hitches=((30, 90),)):
    """Each frame spends 8 ms outside Vulkan, and then waits for its 2 ms of GPU work. `hitches` are
    pairs of a frame and the ms for which it also compiles, as a second thread does meanwhile."""
    def frame(compile_ms=0):
        capture.wait(cpu_ns=8 * MS)
        if compile_ms:
            capture.vk("vkCreateGraphicsPipelines", compile_ms * MS, created=4)
            capture.vk("vkCreateShaderModule", 30 * MS, thread=2, past=True, created=1)
        with capture.submit(cpu_ns=0), capture.label("scene"):
            capture.draw(2 * MS, pipeline="stone")
        capture.vk("vkWaitForFences", 2 * MS)
        capture.present(cpu_ns=0)

    with Capture(path, calls=True) as capture:
        capture.name_thread(1, "render")
        capture.name_thread(2, "loader")
        done = 0
        for number, compile_ms in [*hitches, (frames, 0)]:
            with capture.repeat(number - done):
                frame()
            if compile_ms:
                frame(compile_ms)
            done = number + 1
    return path


def write_crowd(path):
    """Six frames with 20 passes of 100 draws, each with a pipeline of its own. A draw takes 10 us,
    and 10 us more in each later pass, but the 15th draw of pass 11 takes 900 us."""
    with Capture(path) as capture, capture.repeat(6):
        with capture.submit():
            for index in range(20):
                with capture.render_pass(name=f"pass {index}"):
                    for draw in range(100):
                        time = 900_000 if (index, draw) == (11, 14) else 10_000 * (index + 1)
                        capture.draw(time, pipeline=f"mesh {index}.{draw}", ia_vertices=725_392)
        capture.present()
    return path


def write_memory(path):
    """32 frames of 10 ms. Heap 0 always holds an atlas of 64 MiB. From 105 to 205 ms, heap 1 holds
    16 MiB, of which a staging buffer occupies half."""
    with Capture(path, calls=True) as capture:
        capture.object("heaps", 1, heaps=[1024 * MIB, 1, 512 * MIB, 0])
        born = {"created": [START_NS + 1]}
        capture.object("memory", 2, size=[64 * MIB], memory_type=[0, 1], **born)
        capture.object("image", 3, name="<b>atlas", usage=[4], extent=[4096, 4096, 1],
                       image=[37, 1, 1, 1], bindings=[0, 2, 0, 64 * MIB], **born)
        life = {"created": [START_NS + 105 * MS], "destroyed": [START_NS + 205 * MS]}
        capture.object("memory", 4, size=[16 * MIB], memory_type=[1, 6], **life)
        capture.object("buffer", 5, name="staging", usage=[1], size=[8 * MIB],
                       bindings=[0, 4, 0, 8 * MIB], **life)
        with capture.repeat(32):
            with capture.submit(cpu_ns=0):
                capture.draw(10 * MS)
            capture.present(cpu_ns=0)
    return path
