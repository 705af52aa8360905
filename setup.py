"""Compiles the Cython kernels. Everything else is declared in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No -march and no -ffast-math: a wheel runs anywhere, and a seed gives one model everywhere.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
SOURCES = Path("plugcoref/_ext")
# Cython sees a changed source, but not a change to the directives below.
OUTDATED = any(c.stat().st_mtime < Path(__file__).stat().st_mtime for c in SOURCES.glob("*.c"))

setup(
    ext_modules=cythonize(
        [
            Extension(f"plugcoref._ext.{path.stem}", [path.as_posix()], extra_compile_args=FLAGS)
            for path in sorted(SOURCES.glob("*.pyx"))
        ],
        force=OUTDATED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,  # which reads arrays that are not set, and so crashes
        },
    )
)
