"""Builds the sampler and the GLM-HMMs' kernel. IOIHSMM_DEBUG=1 turns on bounds checks."""

import gc
import os
import shutil
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

KERNELS = Path("src/ioihsmm/sampler")
SOURCES = sorted(Path("src/ioihsmm").rglob("*.pyx"))
DEBUG = os.environ.get("IOIHSMM_DEBUG") == "1"
SHARED = "ioihsmm.sampler._cython"  # Cython's memoryview code, compiled once for all kernels


def kernel(source: Path) -> Extension:
    vector_code = [str(KERNELS / "vector.c")] if source.stem == "inputs" else []
    return Extension(
        ".".join(source.with_suffix("").parts[1:]),
        [str(source), *vector_code],
        depends=[str(header) for header in KERNELS.glob("*.h")] if vector_code else [],
        include_dirs=[str(KERNELS), np.get_include()],
        library_dirs=[str(Path(np.random.__file__).parent / "lib")],
        libraries=["npyrandom", "m"],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        extra_compile_args=["-O1" if DEBUG else "-O3", "-g1", "-fno-math-errno", "-fno-wrapv"],
    )


class BuildWithWorkflow(build_py):
    """A wheel holds copies of the workflow, which lies at the top of a clone."""

    def run(self) -> None:
        super().run()
        bundle = Path(self.build_lib, "ioihsmm/study/bundle")
        shutil.rmtree(bundle, ignore_errors=True)
        for folder in ("config", "profiles", "workflow"):
            shutil.copytree(folder, bundle / folder)
        shutil.copy("Snakefile", bundle)


gc.set_threshold(100_000)  # Cython makes many objects, and little garbage
setup(
    cmdclass={"build_py": BuildWithWorkflow},
    ext_modules=cythonize(
        [Extension(SHARED, ["build/_cython.c"]), *map(kernel, SOURCES)],
        build_dir="build/debug" if DEBUG else "build/release",
        shared_utility_qualified_name=SHARED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": DEBUG,
            "initializedcheck": DEBUG,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
