"""The kernels as other processes and other processors get them."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import pytest

DIGEST = """
import hashlib, numpy as np
from stereolive.disparity import EnergyStereo
from stereolive.disparity._kernels import energy
left = np.random.default_rng(0).integers(0, 256, (600, 200), np.uint8)
stereo = EnergyStereo(-8, 40)
for _ in range(3):
    found = stereo.update(left, np.roll(left, -9, axis=1), 0.1)
print(hashlib.sha256(found.disparity_px.tobytes() + found.confidence.tobytes()).hexdigest())
print(sum(energy.cell_costs.stats.cache_misses.values()))
"""
LISTING = """
from stereolive.disparity._kernels import pooling, surface
for kernel in (energy.cell_costs, pooling.pool_and_read, surface.polish):
    print("\\0", *kernel.inspect_llvm().values(), sep="")
"""


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, env=os.environ | environment, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_no_input_reads_or_writes_out_of_bounds(tmp_path):
    checks = str(Path(__file__).with_name("any_input.py"))
    output = python("-m", "pytest", "-q", checks, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path))
    assert "2 passed" in output


def test_any_thread_count_gives_the_same_map_and_a_second_launch_compiles_nothing():
    first, second = (python("-c", DIGEST, STEREOLIVE_THREADS=count).split() for count in "14")
    assert first[0] == second[0]
    assert second[1] == "0"


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="already on Arm")
def test_the_kernels_become_vector_code_for_arm_and_give_the_same_map(tmp_path):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple = "aarch64-unknown-linux-gnu"
    try:
        machine = llvm.Target.from_triple(triple).create_target_machine()
    except RuntimeError:
        pytest.skip("this llvmlite has no Arm back end")
    # Without AVX2 the kernels are spelled as for Arm.
    build = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "+fma", "NUMBA_CACHE_DIR": str(tmp_path)}
    digest, *modules = python("-c", DIGEST + LISTING, **build).split("\0")
    assert digest.split()[0] == python("-c", DIGEST).split()[0]
    wanted = (r"smlal2\s+v\d+\.8h", r"uqadd\s+v\d+\.16b", r"sm(lal|ull)2?\s+v\d+\.4s")
    for text, instruction in zip(modules, wanted, strict=True):
        assert "llvm.x86" not in text
        module = llvm.parse_assembly(text)
        module.triple, module.data_layout = triple, str(machine.target_data)
        assert re.search(instruction, machine.emit_assembly(module))
