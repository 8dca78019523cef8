#pragma once

#include "compiler/kernel_ir.h"
#include "core/context.h"

struct tf_sampler {
   struct tf_object base;
   struct tf_context *context;
   struct tf_sampler_mode mode;
   size_t properties_size;
   cl_sampler_properties properties[]; /* As given, with the terminator. */
};

TF_DEFINE_HANDLE(sampler, cl_sampler, TF_TYPE_SAMPLER)
TF_DEFINE_COUNTING(sampler)

struct tf_sampler *tf_sampler_create(struct tf_context *context, struct tf_sampler_mode mode,
                                     const cl_sampler_properties *properties,
                                     size_t properties_size);
