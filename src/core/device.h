#pragma once

#include "compiler/target.h"
#include "core/object.h"

struct tf_device {
   struct tf_object base;
   struct tf_target target;
};

TF_DEFINE_HANDLE(device, cl_device_id, TF_TYPE_DEVICE)
