import re
import subprocess
import sys

import pytest
from llvmlite import binding

from focalshift.inference.kernel.sweep import run_block

RUN = """
import numpy as np
from focalshift.inference import graph, propagation
ones = np.ones(1, int)
beliefs = propagation.prior(graph.FactorGraph(ones, ones / 9, *[ones[:0]] * 4), [0])
assert np.allclose(beliefs.probability, 1 / 3)
"""
REPORT = """
import sys
from focalshift.inference.kernel.sweep import run_block
print(len(run_block.stats.cache_hits), "numba.typed.typeddict" in sys.modules)
"""


@pytest.fixture(scope="module")
def kernel():
    """The LLVM code for float32. `inspect_llvm` cannot show cached code, but what others would link to is kept."""
    exec(RUN, {})
    (single,) = (code for types, code in run_block.overloads.items() if str(types[2].dtype) == "float32")
    return str(single.library._get_module_for_linking())


def assembly(kernel, triple, cpu):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        machine = binding.Target.from_triple(triple).create_target_machine(cpu, opt=1)
    except RuntimeError:
        pytest.skip(f"this llvmlite was built without {triple}")
    module = binding.parse_assembly(kernel)
    module.triple, module.data_layout = triple, str(machine.target_data)
    return machine.emit_assembly(module)


def test_the_cached_kernel_runs_without_numbas_runtime(kernel):
    assert not re.search(r"call .*@NRT_", kernel)
    assert subprocess.check_output([sys.executable, "-c", RUN + REPORT], text=True).split() == ["1", "False"]


def test_the_kernel_has_no_masked_stores_with_avx2(kernel):
    code = assembly(kernel, "x86_64-unknown-linux-gnu", "znver3")
    assert "vblendvps" in code
    assert "vmaskmov" not in code


def test_the_kernel_computes_in_vectors(kernel):
    products = re.findall(r"= fmul (?:contract )?(<16 x float>|float)", kernel)
    assert products.count("<16 x float>") > 10 * products.count("float")


@pytest.mark.parametrize(
    ("triple", "cpu"), [("aarch64-unknown-linux-gnu", "generic"), ("arm64-apple-macos", "apple-m1")]
)
def test_the_kernel_compiles_to_vectors_on_arm64(kernel, triple, cpu):
    assert not re.search(r'llvm\.x86|\basm [a-z ]*"[^"]', kernel)
    products = re.findall(r"\bf(?:mul|mla|madd)(.*)", assembly(kernel, triple, cpu))
    assert sum(".4s" in product for product in products) > 0.9 * len(products) > 100
