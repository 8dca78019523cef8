/* Listing extensions and OpenCL C features, for the platform and for devices. */
#pragma once

#include "api/util.h"
#include "compiler/target.h"

cl_int tf_info_extension_string(const struct tf_info *out, const bool has[TF_FEATURE_COUNT]);
cl_int tf_info_extensions(const struct tf_info *out, const bool has[TF_FEATURE_COUNT]);
cl_int tf_info_c_features(const struct tf_info *out, const bool has[TF_FEATURE_COUNT]);
