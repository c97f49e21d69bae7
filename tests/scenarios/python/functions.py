"""Prints what the standard library makes of functions that are timed. The current folder has a cupy."""

import copy
import functools
import inspect
import multiprocessing
import os
import pickle
import sys
import types
import weakref
from collections.abc import Callable, Hashable
from importlib import _bootstrap, machinery, metadata
from pathlib import Path
from unittest import mock

sys.path.insert(0, os.getcwd())
from cupy.cuda.compiler import compile_using_nvrtc  # noqa: E402


@functools.singledispatch
def kind(_):
    return "other"


kind.register(types.FunctionType, lambda _: "function")
method = metadata.PathDistribution(Path()).read_text
for function in (compile_using_nvrtc, _bootstrap._find_spec, machinery.FileFinder.find_spec, method.__func__):
    print(type(function), function.__class__ is types.FunctionType, type(function) in {types.FunctionType})
    print(kind(function), inspect.isfunction(function), isinstance(function, Callable), isinstance(function, Hashable))
    print(pickle.dumps(function), pickle._dumps(function), pickle.loads(pickle.dumps(function)) is function)
    print(copy.copy(function) is function, copy.deepcopy(function) is function, weakref.ref(function)() is function)
    print(inspect.signature(function), dir(function), vars(function), function in {function})
    print(functools.wraps(function)(lambda: 0).__qualname__, mock.create_autospec(function).__name__)
print(hash(method) == hash(method), weakref.WeakMethod(method)() == method, inspect.getsource(method))
print(pickle.loads(pickle.dumps(method))("absent"), types.FunctionType.__subclasses__(), exec, exec in {exec})

compile_using_nvrtc.__defaults__ = ("changed",)
print(compile_using_nvrtc())
try:
    compile_using_nvrtc(1, 2)
except TypeError as error:
    print(error)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(compile_using_nvrtc, ["a"]))
