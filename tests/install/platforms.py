#!/usr/bin/env python3
"""Runs a kernel on every device of the named platforms, by turns, in one process."""

import ctypes as c
import sys
from typing import Any

CL_PLATFORM_NAME = 0x0902
CL_DEVICE_NAME = 0x102B
CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_MEM_READ_WRITE = 1
COUNT = 1024
SOURCE = "kernel void fill(global int *out) { int i = get_global_id(0); out[i] = i * i + %d; }"

library = c.CDLL("libOpenCL.so.1")
Size = c.c_size_t


def call(name: str, *arguments: Any) -> None:
    if error := getattr(library, name)(*arguments):
        sys.exit(f"{name} fails with {error}")


def create(name: str, *arguments: Any) -> c.c_void_p:
    function, error = getattr(library, name), c.c_int()
    function.restype = c.c_void_p
    handle = c.c_void_p(function(*arguments, c.byref(error)))
    if error.value:
        sys.exit(f"{name} fails with {error.value}")
    return handle


def handles(name: str, *arguments: Any) -> list[c.c_void_p]:
    found, count = (c.c_void_p * 16)(), c.c_uint()
    call(name, *arguments, len(found), found, c.byref(count))
    return [c.c_void_p(handle) for handle in found[:count.value]]


def text(name: str, handle: c.c_void_p, query: int) -> str:
    answer = c.create_string_buffer(256)
    call(name, handle, query, Size(len(answer)), answer, None)
    return answer.value.decode()


def run(device: c.c_void_p, addend: int) -> None:
    context = create("clCreateContext", None, 1, c.byref(device), None, None)
    queue = create("clCreateCommandQueue", context, device, c.c_ulong(0))
    source = c.c_char_p((SOURCE % addend).encode())
    program = create("clCreateProgramWithSource", context, 1, c.byref(source), None)
    call("clBuildProgram", program, 0, None, None, None, None)
    kernel = create("clCreateKernel", program, b"fill")
    results = (c.c_int * COUNT)()
    size = Size(c.sizeof(results))
    buffer = create("clCreateBuffer", context, c.c_ulong(CL_MEM_READ_WRITE), size, None)
    call("clSetKernelArg", kernel, 0, Size(c.sizeof(buffer)), c.byref(buffer))
    call("clEnqueueNDRangeKernel", queue, kernel, 1, None, c.byref(Size(COUNT)), None, 0, None,
         None)
    call("clEnqueueReadBuffer", queue, buffer, 1, Size(0), size, results, 0, None, None)
    name = text("clGetDeviceInfo", device, CL_DEVICE_NAME)
    if list(results) != [i * i + addend for i in range(COUNT)]:
        sys.exit(f"{name} gives wrong results")
    print(f"right on {name}")


def main() -> None:
    platforms = {text("clGetPlatformInfo", platform, CL_PLATFORM_NAME): platform
                 for platform in handles("clGetPlatformIDs")}
    # So that each also builds after the others have.
    for addend, names in enumerate((sys.argv[1:], sys.argv[:0:-1])):
        for name in names:
            for device in handles("clGetDeviceIDs", platforms[name], c.c_ulong(CL_DEVICE_TYPE_ALL)):
                print(name, end=": ", flush=True)
                run(device, addend)


if __name__ == "__main__":
    main()
