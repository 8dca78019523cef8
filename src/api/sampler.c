#include "core/sampler.h"

#include "api/image.h"

static cl_int
create(cl_context handle, struct tf_sampler_mode defaults, const cl_sampler_properties *list,
       struct tf_sampler **created)
{
   TF_UNWRAP(context, context, handle, CL_INVALID_CONTEXT);
   struct tf_property known[] = {
      {CL_SAMPLER_NORMALIZED_COORDS, defaults.normalized},
      {CL_SAMPLER_ADDRESSING_MODE, defaults.addressing},
      {CL_SAMPLER_FILTER_MODE, defaults.filter},
   };
   size_t list_size;
   TF_TRY(tf_properties_read(list, known, ARRAY_SIZE(known), CL_INVALID_VALUE, &list_size));
   if (known[0].value > CL_TRUE || known[1].value < CL_ADDRESS_NONE ||
       known[1].value > CL_ADDRESS_MIRRORED_REPEAT || known[2].value < CL_FILTER_NEAREST ||
       known[2].value > CL_FILTER_LINEAR)
      return tf_error(CL_INVALID_VALUE, "no such sampler mode");
   TF_TRY(tf_check_has_images(context));
   struct tf_sampler_mode mode = {known[0].value, known[1].value, known[2].value};
   *created = tf_sampler_create(context, mode, list, list_size);
   return *created ? CL_SUCCESS : tf_out_of_memory();
}

CL_API_ENTRY cl_sampler CL_API_CALL
clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *properties,
                              cl_int *errcode_ret)
{
   struct tf_sampler *sampler = NULL;
   struct tf_sampler_mode defaults = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
   cl_int err = create(context, defaults, properties, &sampler);
   return tf_result(sampler, err, errcode_ret);
}

CL_API_ENTRY cl_sampler CL_API_CALL
clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                cl_filter_mode filter, cl_int *errcode_ret)
{
   struct tf_sampler *sampler = NULL;
   cl_int err =
      create(context, (struct tf_sampler_mode){normalized, addressing, filter}, NULL, &sampler);
   return tf_result(sampler, err, errcode_ret);
}

TF_DEFINE_RETAIN_RELEASE(Sampler, sampler, cl_sampler, CL_INVALID_SAMPLER)

CL_API_ENTRY cl_int CL_API_CALL
clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void *value,
                 size_t *size)
{
   TF_UNWRAP(sampler, sampler, handle, CL_INVALID_SAMPLER);
   const struct tf_info out = {capacity, value, size};
   switch (name) {
   case CL_SAMPLER_REFERENCE_COUNT:
      return tf_info_value(&out, cl_uint, sampler->base.references);
   case CL_SAMPLER_CONTEXT:
      return tf_info_value(&out, cl_context, tf_context_handle(sampler->context));
   case CL_SAMPLER_NORMALIZED_COORDS:
      return tf_info_value(&out, cl_bool, sampler->mode.normalized);
   case CL_SAMPLER_ADDRESSING_MODE:
      return tf_info_value(&out, cl_addressing_mode, sampler->mode.addressing);
   case CL_SAMPLER_FILTER_MODE:
      return tf_info_value(&out, cl_filter_mode, sampler->mode.filter);
   case CL_SAMPLER_PROPERTIES:
      return tf_info_write(&out, sampler->properties, sampler->properties_size);
   default:
      return tf_info_unknown(name);
   }
}
