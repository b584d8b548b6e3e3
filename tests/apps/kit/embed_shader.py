"""Compile a shader into a C header: embed_shader.py GLSLANG NAME.STAGE OUTPUT [OPTION...]."""

import subprocess
import sys
from pathlib import Path

# Every other stage gets SPIR-V 1.0, which all versions of Vulkan take.
NEWER_STAGES = {".mesh", ".task", ".rgen"}

glslang, source, output = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]).resolve()
target = "vulkan1.2" if source.suffix in NEWER_STAGES else "vulkan1.0"
array = source.name.replace(".", "_")
# Debug information then names the file alone, so a module does not depend on where it was built.
subprocess.run([glslang, "--quiet", "--target-env", target, "--vn", array, "-o", output,
                *sys.argv[4:], source.name], cwd=source.parent, check=True)
output.write_text(output.read_text().replace("const uint32_t", "static const uint32_t"))
