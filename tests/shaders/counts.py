"""What a scope is expected to count, and the comparison with its row."""

from dataclasses import astuple, dataclass

STAGES = ("vs", "tcs", "tes", "gs", "fs", "cs", "task", "mesh")
CLASSES = ("alu", "texture", "memory")
SHADER_FLAGS = {"uncounted_shader", "shared_shader", "hidden_fragments"}


@dataclass(frozen=True)
class Counts:
    alu: int = 0
    texture: int = 0
    memory: int = 0
    discards: int = 0
    loaded: int = 0
    stored: int = 0

    def __add__(self, other):
        return Counts(*map(sum, zip(astuple(self), astuple(other))))

    def __rmul__(self, times):
        return Counts(*(times * value for value in astuple(self)))


def total(counts):
    return sum(counts, Counts())


def columns(**by_stage):
    """Every measured counter of the group. A stage that is not named counts 0."""
    assert set(by_stage) <= set(STAGES)
    whole = total(by_stage.values())
    values = {"fs_discards": whole.discards, "loaded_bytes": whole.loaded,
              "stored_bytes": whole.stored}
    for name in CLASSES:
        values[f"{name}_instructions"] = getattr(whole, name)
        for stage in STAGES:
            values[f"{stage}_{name}_instructions"] = getattr(by_stage.get(stage, Counts()), name)
    return values


def expect(row, flags=(), **by_stage):
    """expect(row, vs=Counts(alu=3), fs=256 * Counts(alu=2))"""
    expected = columns(**by_stage)
    wrong = [f"{name} is {row[name]}, not {value}"
             for name, value in expected.items() if row[name] != value]
    assert not wrong, f"frame {row.frame}, {row.kind} {row.path} {row.flags}: {'; '.join(wrong)}"
    assert row.flags & SHADER_FLAGS == set(flags), row.path


def expect_absent(row, reason):
    present = {name: row[name] for name in columns() if row[name] is not None}
    assert not present, f"{row.kind} {row.path} has {present}"
    assert reason in row.flags, f"{row.kind} {row.path} has the flags {row.flags}"
