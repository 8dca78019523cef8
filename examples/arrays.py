#!/usr/bin/env python3
"""Computes with PyOpenCL's arrays on the first device, and checks each result against NumPy."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.clmath as clmath
from pyopencl.algorithm import RadixSort

COUNT = 100_000


def main() -> int:
    device = cl.get_platforms()[0].get_devices()[0]
    print(f"Device: {device.name}")
    context = cl.Context([device])
    queue = cl.CommandQueue(context)

    random = np.random.default_rng(1)
    x, y = random.random((2, COUNT), dtype=np.float32)
    keys = random.integers(0, 1000, COUNT, dtype=np.int32)
    device_x, device_y, device_keys = (cla.to_device(queue, array) for array in (x, y, keys))
    sort = RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])

    results = {
        "arithmetic": (2 * device_x + device_y / 3, 2 * x + y / 3),
        "functions": (clmath.sin(device_x) * clmath.exp(device_y), np.sin(x) * np.exp(y)),
        "dot product": (cla.dot(device_x, device_y), np.dot(x.astype(np.float64), y)),
        "maximum": (cla.max(device_x), x.max()),
        "gather": (cla.take(device_x, device_keys), x[keys]),
        "running sum": (cla.cumsum(device_keys), np.cumsum(keys)),
        "sort": (sort(device_keys, key_bits=10, queue=queue)[0][0], np.sort(keys)),
    }

    wrong = 0
    for name, (on_device, expected) in results.items():
        actual = on_device.get()
        right = np.allclose(actual, expected, rtol=1e-5 if actual.dtype.kind == "f" else 0)
        print(f"{name:<12} {'right' if right else 'WRONG'}")
        wrong += not right
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
