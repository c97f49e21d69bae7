"""Stands in for cupy.cuda.compiler: the same function and variables, and a sleep for the work."""

import contextlib
import os
import time
from pathlib import Path


def compile_using_nvrtc(name):
    time.sleep(0.1)
    return name


def load(name):
    folder = Path(os.environ.get("CUPY_CACHE_DIR") or Path.home() / ".cupy/kernel_cache")
    if os.environ.get("CUPY_CACHE_IN_MEMORY") == "1":
        compile_using_nvrtc(name)
    elif not (folder / name).exists():
        code = compile_using_nvrtc(name)
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(code)
