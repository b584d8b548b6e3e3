"""The shaders that many tests use, with their counts."""

from .counts import Counts
from .modules import GROUP_SIZE, Shader
from .scene import PIXELS

# n rounds of 3 instructions, and n + 1 comparisons.
LOOP = "for (uint i = 0u; i < n; i++) x = x * 3u + 1u;"


def loop(n):
    return Counts(alu=4 * n + 1)


def looped(x, n):
    """What LOOP makes of x."""
    for _ in range(n):
        x = (3 * x + 1) % 2**32
    return x


SUM = Shader("comp", f"""
    uint x = gl_GlobalInvocationID.x;
    {LOOP}
    words[at + gl_GlobalInvocationID.x] = x;""")


def sums(groups, n):
    return groups * GROUP_SIZE * (loop(n) + Counts(alu=1, memory=1, stored=4))


# It stores nothing, so its dispatches need no barriers of the program's.
SPIN = Shader("comp", f"uint x = gl_GlobalInvocationID.x; {LOOP}")


def spins(groups, n):
    return groups * GROUP_SIZE * loop(n)


CORNERS = "const vec2 corners[] = {{-1, -1}, {3, -1}, {-1, 3}};"

# Each triangle covers the target. `at` chooses its depth.
COVER = Shader("vert", "gl_Position = vec4(corners[gl_VertexIndex % 3], depths[at], 1);",
               CORNERS + "const float depths[] = {0.25, 0.5, 0.75};")
NEAR, MIDDLE, FAR = range(3)
PAINT = Shader("frag", f"uint x = 1u; {LOOP} color = unpackUnorm4x8(x);")


def painted(*rounds):
    """The counts of one triangle of COVER and PAINT for each of these values of n."""
    return {"vs": 3 * len(rounds) * Counts(alu=1),
            "fs": PIXELS * sum((loop(n) + Counts(alu=1) for n in rounds), Counts())}


def picture(n):
    return [looped(1, n)] * PIXELS
