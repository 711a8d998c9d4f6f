"""Compiles every module whose first line is a `# cython:` directive. Without a C compiler they run as is."""

import os
import shutil
import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

PACKAGES = [Path("harness"), Path("engines/harness_engines")]
# Neither is used, and each adds much C to compile.
DIRECTIVES = {"binding": False, "auto_pickle": False}
# Fused multiply-add rounds differently from the interpreter, which would change moves.
C_FLAGS = ["-O2", "-g0", "-ffp-contract=off"]


class Compile(build_ext):
    """Runs Cython on every core, and only when building: pip runs this file three times."""

    def run(self) -> None:
        from Cython.Build import cythonize

        translated = cythonize(
            compiled_modules(),
            build_dir="build/cython",
            include_path=[".", "engines"],
            compiler_directives=DIRECTIVES,
            nthreads=os.cpu_count()
            if sys.platform == "linux"
            else 0,  # elsewhere it would run this file again
            quiet=True,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        super().run()
        # The binary of a module that is no longer compiled would hide its source.
        for binary in (path for package in PACKAGES for path in package.rglob("*.so") if self.inplace):
            source = binary.with_name(f"{binary.name.partition('.')[0]}.py")
            if not (source.exists() and is_compiled(source)):
                binary.unlink()


class CopyAfresh(build_py):
    """An earlier install from this checkout may have left modules that have since moved."""

    def run(self) -> None:
        for package in PACKAGES:
            shutil.rmtree(Path(self.build_lib, package.name), ignore_errors=True)
        super().run()


def is_compiled(source: Path) -> bool:
    return source.read_bytes().startswith(b"# cython:")


def compiled_modules() -> list[Extension]:
    return [
        Extension(
            ".".join(source.relative_to(package.parent).with_suffix("").parts),
            [str(source)],
            extra_compile_args=C_FLAGS,
            optional=True,
        )
        for package in PACKAGES
        for source in sorted(package.rglob("*.py"))
        if is_compiled(source)
    ]


if __name__ == "__main__":
    setup(
        packages=find_packages(include=["harness", "harness.*"])
        + find_packages("engines", exclude=["examples"]),
        ext_modules=[]
        if os.environ.get("HARNESS_SKIP_COMPILING")
        else compiled_modules(),  # see the Makefile
        cmdclass={"build_ext": Compile, "build_py": CopyAfresh},
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
