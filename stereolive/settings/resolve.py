"""Which settings are in force: the defaults, then a take's, a file's, the user's and an exhibit's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self, get_type_hints

from stereolive.settings import Settings
from stereolive.settings.spec import specs

type Stated = dict[tuple[str, str], Any]  # by group and name; what is absent is left to others

SPECS = {(group, s.name): s for group, kind in get_type_hints(Settings).items() for s in specs(kind)}
BASELINE = "rig", "baseline_mm"
SEARCH_ENDS = ("disparity", "min_disparity_px"), ("disparity", "max_disparity_px")
RIG_GROUPS = "source", "rig"  # the others belong to the models


@dataclass(frozen=True, eq=False)
class Choices:
    """What people have asked for, each layer overriding the one before."""

    file: Stated = field(default_factory=dict)
    user: Stated = field(default_factory=dict)
    exhibit: Stated = field(default_factory=dict)

    def edited(self, values: Stated) -> Self:
        return replace(self, user=self.user | values)

    def with_file(self, file: Stated, already_applied: Mapping[str, Any]) -> Self:
        """Start the models afresh from `file`. It does not swap or turn a take's pictures a second time."""
        done = [(("source", name), value) for name, value in already_applied.items()]
        file = dict(item for item in file.items() if item not in done)
        rig = {k: v for k, v in (self.file | self.user).items() if k[0] in RIG_GROUPS and k not in file}
        return replace(self, file=file, user=rig)

    def without(self, keys: Collection[tuple[str, str]]) -> Self:
        file, user = ({k: v for k, v in layer.items() if k not in keys} for layer in (self.file, self.user))
        return replace(self, file=file, user=user)

    def for_another_rig(self) -> Self:
        """Without the baseline and the held fixation, which would be wrong there."""

        def kept(layer: Stated) -> Stated:
            held = layer.get(("fusion", "fixation")) == "fixed"
            dropped = [BASELINE, ("fusion", "fixation_px"), *[("fusion", "fixation")] * held]
            return {key: value for key, value in layer.items() if key not in dropped}

        return replace(self, file=kept(self.file), user=kept(self.user))


@lru_cache(maxsize=8)
def resolve(choices: Choices, take: Settings | None = None, new_baseline_mm: float | None = None) -> Settings:
    """`new_baseline_mm` is that of a calibration given in place of the take's own."""
    chosen = choices.file | choices.user | choices.exhibit
    # A take's pictures were split, turned and swapped before they were stored.
    values = {key: value for key, value in stated(take or Settings()).items() if key[0] != "source"}
    if new_baseline_mm:
        del values[BASELINE]
    low, high = map((values | chosen).get, SEARCH_ENDS)
    if low is not None and high is not None and low > high:
        values |= dict.fromkeys(SEARCH_ENDS)
    settings, values = Settings(), values | chosen
    for group in vars(settings):
        settings = settings.changed(group, **{key[1]: v for key, v in values.items() if key[0] == group})
    return settings


def stated(settings: Settings, unlike: Settings | None = None) -> Stated:
    """Every value of `settings`, or only those that differ in `unlike`."""
    values = {(group, name): getattr(getattr(settings, group), name) for group, name in SPECS}
    return dict(values.items() - stated(unlike).items()) if unlike else values
