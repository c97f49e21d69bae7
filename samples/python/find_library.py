"""Searches for optional libraries with ctypes.util.find_library. With `cured`, it tries their file names."""

import contextlib
import ctypes
import ctypes.util
import sys

found = []
for name in ["m", *(f"optional{number}" for number in range(15))]:
    path = f"lib{name}.so.6" if "cured" in sys.argv else ctypes.util.find_library(name)
    with contextlib.suppress(OSError):
        found += [ctypes.CDLL(path)] if path else []
print(len(found))
