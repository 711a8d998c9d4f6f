"""Compiles every module whose first line is a `# cython:` directive. Without a C compiler they run as is."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

PACKAGES = [Path("harness"), Path("engines/harness_engines")]


def compiled_modules() -> list[Extension]:
    return [
        Extension(
            ".".join(source.relative_to(package.parent).with_suffix("").parts),
            [str(source)],
            # Fused multiply-add rounds differently from the interpreter, which would change moves.
            extra_compile_args=["-O3", "-g0", "-ffp-contract=off"],
        )
        for package in PACKAGES
        for source in sorted(package.rglob("*.py"))
        if source.read_bytes().startswith(b"# cython:")
    ]


extensions = cythonize(
    compiled_modules(), build_dir="build/cython", include_path=[".", "engines"], quiet=True
)
for extension in extensions:
    extension.optional = True

setup(
    packages=find_packages(include=["harness", "harness.*"]) + find_packages("engines", exclude=["examples"]),
    ext_modules=extensions,
    options={"build_ext": {"parallel": os.cpu_count()}},
)
