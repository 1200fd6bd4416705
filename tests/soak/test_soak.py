import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.soak.day import Health, problems


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_short_day_leaves_the_window_healthy():
    short = ["--frames", "500", "--haste", "4", "--minutes", "0", "--restarts", "0", "--ignore-latency"]
    command = [sys.executable, "-m", "tests.soak", *short]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("name", ["memory_mb", "threads", "handles", "latency_ms"])
def test_steady_growth_of_any_kind_is_reported(name):
    steady = Health(0, memory_mb=400, threads=12, handles=20, latency_ms=30)
    assert problems([steady] * 20, judge_latency=True) == []
    growing = [replace(steady, **{name: getattr(steady, name) + 2 * index}) for index in range(20)]
    (problem,) = problems(growing, judge_latency=True)
    assert problem.startswith(name)
