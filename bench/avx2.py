"""Restrict the peers' libraries in this process to AVX2. Call before their first render.

Neither OSPRay nor Mitsuba has a setting for this. Embree and ISPC each cache the detected CPU
features in a variable, which is overwritten with the value for a CPU without AVX-512. A library
without symbols raises OSError, so it never runs with AVX-512 unnoticed.
"""

import ctypes
import subprocess
from pathlib import Path

EMBREE_AVX512_FEATURES = 0x1FF << 16 | 1 << 27  # CPU_FEATURE_AVX512* and _ZMM_ENABLED in sysinfo.h
ISPC_AVX2 = 5  # at or above AVX2, and below Skylake's AVX-512, in ISPC's list of instruction sets


def find_loaded_library(name: str) -> tuple[str, int]:
    """Return the path and base address of the library whose file name starts with `name`."""
    for line in Path("/proc/self/maps").read_text().splitlines():
        address_range, *_, path = line.split(maxsplit=5)
        if Path(path).name.startswith(name):
            return path, int(address_range.split("-")[0], 16)
    raise OSError(f"cannot restrict {name} to AVX2: it is not loaded")


def find_symbol_addresses(library: str, symbol: str) -> list[int]:
    path, base = find_loaded_library(library)
    listing = subprocess.run(["nm", path], capture_output=True, text=True, check=False).stdout
    lines = [line for line in listing.splitlines() if line.endswith(f" {symbol}")]
    if not lines:
        raise OSError(f"cannot restrict {path} to AVX2: it has no symbol {symbol}")
    return [base + int(line.split()[0], 16) for line in lines]


def limit_embree() -> None:
    (detect,) = find_symbol_addresses("libembree", "_ZN6embree14getCPUFeaturesEv")
    (cache,) = find_symbol_addresses("libembree", "_ZZN6embree14getCPUFeaturesEvE12cpu_features")
    features = ctypes.CFUNCTYPE(ctypes.c_int)(detect)()
    ctypes.c_int.from_address(cache).value = features & ~EMBREE_AVX512_FEATURES


def limit_ispc(library: str) -> None:
    for cache in find_symbol_addresses(library, "__system_best_isa"):
        ctypes.c_int.from_address(cache).value = ISPC_AVX2


def limit_drjit() -> None:
    """Call after the LLVM backend is initialized. jit_llvm_set_target has no Python binding."""
    core = ctypes.CDLL(find_loaded_library("libdrjit-core")[0])
    core._Z19jit_llvm_set_targetPKcS0_j(b"haswell", b"+avx2,+fma,+f16c", 8)
