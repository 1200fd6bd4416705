"""The four model cells after Kim, Mély and Serre. Their poster names them; the formulas are ours."""

from typing import Any, get_args

from stereolive.settings.disparity import Variant

VARIANTS: tuple[Variant, ...] = get_args(Variant)
CLASSIC, SUBTRACTIVE, DIVISIVE, NORMALISED = range(4)
SEMI_SATURATION = 0.4


def cell_response(
    variant: Variant, excitatory: Any, suppressive: Any, semi_saturation: float = SEMI_SATURATION
) -> Any:
    """A complex cell's response to the energies ``|L + R|^2`` and ``|L - R|^2`` of unit-variance input."""
    return combine(VARIANTS.index(variant), excitatory, suppressive, semi_saturation)


def combine(variant_index: int, excitatory: Any, suppressive: Any, semi_saturation: Any) -> Any:
    """`cell_response` in a form that also compiles for vectors."""
    if variant_index == CLASSIC:
        return excitatory
    if variant_index == SUBTRACTIVE:
        return 0.5 * (excitatory - suppressive + abs(excitatory - suppressive))  # the positive part
    if variant_index == DIVISIVE:
        return excitatory / (1 + 0.5 * suppressive)
    return excitatory / (excitatory + suppressive + semi_saturation)
