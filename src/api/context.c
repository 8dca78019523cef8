#include "core/context.h"

#include "api/platform.h"

static cl_int
create(const cl_context_properties *list, cl_device_type type, cl_uint handle_count,
       const cl_device_id *handles, tf_context_notifier notify, void *user_data,
       struct tf_context **created)
{
   static_assert(sizeof(*list) == sizeof(cl_properties), "lists are read as cl_properties");
   struct tf_property known[] = {{CL_CONTEXT_PLATFORM}, {CL_CONTEXT_INTEROP_USER_SYNC}};
   size_t list_size;
   TF_TRY(tf_properties_read((const cl_properties *)list, known, ARRAY_SIZE(known),
                             CL_INVALID_PROPERTY, &list_size));
   if (known[0].is_given && known[0].value != (uintptr_t)&tf_platform)
      return tf_error(CL_INVALID_PLATFORM, "not Trefoil's platform");
   if (known[1].value > CL_TRUE)
      return tf_error(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a truth value");
   if (user_data && !notify)
      return tf_error(CL_INVALID_VALUE, "user data without a callback");

   struct tf_device *of_type[TF_MAX_SCREENS];
   struct tf_device *const *devices = handles ? (struct tf_device *const *)handles : of_type;
   unsigned count = handle_count;
   if (!handles)
      TF_TRY(tf_find_devices(type, of_type, &count));
   for (unsigned i = 0; i < handle_count; i++) {
      TF_UNWRAP(device, device, handles[i], CL_INVALID_DEVICE);
   }
   *created = tf_context_create(devices, count, list, list_size, notify, user_data);
   return *created ? CL_SUCCESS : tf_out_of_memory();
}

CL_API_ENTRY cl_context CL_API_CALL
clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                tf_context_notifier notify, void *user_data, cl_int *errcode_ret)
{
   struct tf_context *context = NULL;
   cl_int err = count && devices
                   ? create(properties, 0, count, devices, notify, user_data, &context)
                   : tf_error(CL_INVALID_VALUE, "no devices");
   return tf_result(context, err, errcode_ret);
}

CL_API_ENTRY cl_context CL_API_CALL
clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                        tf_context_notifier notify, void *user_data, cl_int *errcode_ret)
{
   struct tf_context *context = NULL;
   cl_int err = create(properties, type, 0, NULL, notify, user_data, &context);
   return tf_result(context, err, errcode_ret);
}

TF_DEFINE_RETAIN_RELEASE(Context, context, cl_context, CL_INVALID_CONTEXT)

CL_API_ENTRY cl_int CL_API_CALL
clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void *value,
                 size_t *size)
{
   TF_UNWRAP(context, context, handle, CL_INVALID_CONTEXT);
   const struct tf_info out = {capacity, value, size};
   switch (name) {
   case CL_CONTEXT_REFERENCE_COUNT:
      return tf_info_value(&out, cl_uint, context->base.references);
   case CL_CONTEXT_NUM_DEVICES:
      return tf_info_value(&out, cl_uint, context->device_count);
   case CL_CONTEXT_DEVICES:
      return tf_info_write(&out, context->devices, context->device_count * sizeof(cl_device_id));
   case CL_CONTEXT_PROPERTIES:
      return tf_info_write(&out, context->properties, context->properties_size);
   default:
      return tf_info_unknown(name);
   }
}

CL_API_ENTRY cl_int CL_API_CALL
clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK *notify)(cl_context, void *),
                               void *user_data)
{
   TF_UNWRAP(context, context, handle, CL_INVALID_CONTEXT);
   if (!notify)
      return tf_error(CL_INVALID_VALUE, "no callback");
   return tf_destructor_push(&context->destructors, (struct tf_destructor){.notify.context = notify,
                                                                           .user_data = user_data});
}
