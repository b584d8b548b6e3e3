"""The ways in which a scene can be sampled: not at all, by hand, by vktally or by another layer."""
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

# In a mode's environment, this stands for a file that the layer may write to.
OUTPUT = "{output}"
# Ends the name of a mode that uses the layer of the build that --against names.
OTHER_BUILD = "@other"


@dataclass(frozen=True)
class Mode:
    name: str
    about: str
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    # The mode to compare with: the one that places the same queries by hand.
    by_hand: str | None = None
    # The build whose layer it uses, if that is not the one being measured.
    layer_build: Path | None = None

    @property
    def base_name(self) -> str:
        return self.name.removesuffix(OTHER_BUILD)

    @property
    def is_built_in(self) -> bool:
        return any(mode.name == self.base_name for mode in BUILT_IN)

    @property
    def is_vktally(self) -> bool:
        return "VKTALLY" in self.environment

    @property
    def has_budget(self) -> bool:
        return "VKTALLY_BUDGET" in self.environment

    @property
    def keeps(self) -> bool:
        return "VKTALLY_KEEP" in self.environment


def hand_mode(name: str, about: str, arguments: str) -> Mode:
    return Mode(f"hand-{name}", f"by hand: {about}", tuple(arguments.split()))


def vktally(name: str, about: str, by_hand: str | None, **settings: str) -> Mode:
    environment = {f"VKTALLY_{key.upper()}": value for key, value in settings.items()}
    environment.update(VKTALLY="1", VKTALLY_OUTPUT=OUTPUT)
    return Mode(name, f"vktally: {about}", (), environment, by_hand)


def with_other_build(modes: list[Mode], build: Path) -> list[Mode]:
    """After each of vktally's modes, inserts a copy that uses the layer of `build`."""
    doubled = []
    for mode in modes:
        doubled.append(mode)
        if mode.is_vktally and mode.is_built_in:
            doubled.append(replace(mode, name=mode.name + OTHER_BUILD, layer_build=build))
    return doubled


def other_layer(definition: str) -> Mode:
    """Makes a mode of 'NAME VARIABLE=VALUE ...'."""
    words = shlex.split(definition)
    if len(words) < 2 or "=" in words[0] or not all(word.find("=") > 0 for word in words[1:]):
        raise ValueError(f"--layer takes 'NAME VARIABLE=VALUE ...', not '{definition}'")
    pairs = (word.partition("=") for word in words[1:])
    return Mode(words[0], "another layer", (), {key: value for key, _, value in pairs})


BUILT_IN = (
    Mode("none", "no layer and no queries"),
    Mode("control", "the same again, to show the noise between identical processes"),
    hand_mode("submit", "time and statistics for each command buffer",
              "--queries buffer --statistics own"),
    hand_mode("pass-time", "time for each pass", "--queries pass"),
    hand_mode("pass", "time for each pass, and the statistics that its draws move",
              "--queries pass --statistics own"),
    hand_mode("isolate", "the same, with full barriers between passes",
              "--queries pass --statistics own --isolate on"),
    hand_mode("draw-time", "time for each command", "--queries command"),
    hand_mode("draw", "time for each command, and the statistics that a draw moves",
              "--queries command --statistics own"),
    hand_mode("draw-all-bits", "the same, with all 11 statistics for each command",
              "--queries command --statistics all"),
    hand_mode("draw-share", "hand-draw in one pass of 20, in rotation",
              "--queries command --statistics own --one-pass-in 20"),
    vktally("submit", "command buffers", "hand-submit", detail="submit"),
    vktally("pass-time", "passes, time", "hand-pass-time", counters="time"),
    vktally("pass", "the defaults: passes, time and statistics", "hand-pass"),
    vktally("isolate", "the defaults, isolated", "hand-isolate", isolate="1"),
    vktally("draw-time", "every command, time", "hand-draw-time", detail="draw", counters="time"),
    vktally("draw", "every command, time and statistics", "hand-draw", detail="draw"),
    vktally("draw-share", "the same with draw_share 0.05", "hand-draw-share",
            detail="draw", draw_share="0.05"),
    vktally("shader", "passes, counting in shaders", None, counters="shader"),
    vktally("budget", "the defaults with a budget of 2%", None, budget="2%"),
    vktally("budget-draw", "every command, with a budget of 2%", None, detail="draw", budget="2%"),
    vktally("keep", "the defaults with keep=1s", "hand-pass", keep="1s"),
    vktally("paused", "paused", "none", detail="draw", paused="1"),
    vktally("outside", "before the window of frames", "none", detail="draw", frames="1000000000-"),
)
