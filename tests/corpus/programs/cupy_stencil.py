"""Makes a field on the host, and smooths it on the GPU."""

import os

import cupy
import numpy

field = cupy.asarray(numpy.sort(numpy.random.default_rng(0).random((6000, 6000)), axis=None))
for step in range(2000 * int(os.environ["LENGTH"])):
    field[1:-1] = (field[2:] + field[:-2]) / 2
    if not step:
        print("first step", field[1])
print(field[1])
