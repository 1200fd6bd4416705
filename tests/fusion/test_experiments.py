import importlib
import json

import numpy as np
import pytest

from stereolive.experiments import Context, style


@pytest.mark.parametrize(
    ("name", "plates", "sure_to_hold"),
    [
        ("unmixing", 7, ["pseudo-inverse", "reverses contrast"]),
        (
            "fusion",
            4,
            ["damped oscillator", "independent one", "The live model gives", "direction of motion"],
        ),
        ("rivalry", 2, ["Levelt I:", "Levelt II:", "Levelt IV:"]),
    ],
)
def test_quick_run_draws_its_figures_and_upholds_what_needs_few_repeats(name, plates, sure_to_hold):
    with style.house_style():
        outcome = importlib.import_module(f"stereolive.experiments.{name}").run(Context(quick=True))
        drawn = {plate.name: style.encode(plate.figure, "png", dpi=30) for plate in outcome.plates}
    assert len(set(drawn.values())) == plates
    for words in sure_to_hold:
        assert {claim.held for claim in outcome.claims if words in claim.statement} == {True}
    assert "NaN" not in json.dumps(outcome.values, default=np.ndarray.tolist)
