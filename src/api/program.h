/* What the entry points for programs share. */
#pragma once

#include "core/program.h"

typedef void(CL_CALLBACK *tf_program_notifier)(cl_program, void *);

/* Checks the context and the list, and makes an empty program. No list stands for all devices. */
cl_int tf_api_create_program(cl_context handle, enum tf_program_origin origin, cl_uint device_count,
                             const cl_device_id *devices, struct tf_program **program);
