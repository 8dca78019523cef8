/* What all entry points share: answering queries, and returning a handle with its error code. */
#pragma once

#include <string.h>

#include "core/object.h"
#include "util/tf_debug.h"

/* The three output arguments of every clGet*Info call. */
struct tf_info {
   size_t capacity;
   void *value;
   size_t *size;
};

cl_int tf_info_write(const struct tf_info *out, const void *value, size_t size);

#define tf_info_value(out, T, v) tf_info_write(out, &(T){v}, sizeof(T))

static inline cl_int
tf_info_string(const struct tf_info *out, const char *text)
{
   return tf_info_write(out, text, strlen(text) + 1);
}

#define tf_info_unknown(name) tf_error(CL_INVALID_VALUE, "unknown query 0x%x", name)

/* Ends an entry point that returns a handle or a pointer. */
static inline void *
tf_result(void *object, cl_int err, cl_int *errcode_ret)
{
   if (errcode_ret)
      *errcode_ret = err;
   return err == CL_SUCCESS ? object : NULL;
}

/* Declares `struct tf_NAME *variable` for a handle, or returns the code from the calling function.
 */
#define TF_UNWRAP(name, variable, handle, code)                                                    \
   struct tf_##name *variable = tf_##name##_from_handle(handle);                                   \
   if (!(variable))                                                                                \
   return tf_error(code, "%s: not a valid " #name, __func__)

struct tf_property {
   cl_properties name, value; /* The value starts as the default. */
   bool is_given;
};

/* Fills in the known properties from a list, which may be NULL, and gives its size in bytes. Any
 * other name, or one given twice, is the error. */
cl_int tf_properties_read(const cl_properties *list, struct tf_property *known,
                          unsigned known_count, cl_int error, size_t *size);

/* Defines clRetainNAME and clReleaseNAME. */
#define TF_DEFINE_RETAIN_RELEASE(Name, name, handle_type, code)                                    \
   CL_API_ENTRY cl_int CL_API_CALL clRetain##Name(handle_type handle)                              \
   {                                                                                               \
      TF_UNWRAP(name, object, handle, code);                                                       \
      tf_##name##_retain(object);                                                                  \
      return CL_SUCCESS;                                                                           \
   }                                                                                               \
   CL_API_ENTRY cl_int CL_API_CALL clRelease##Name(handle_type handle)                             \
   {                                                                                               \
      TF_UNWRAP(name, object, handle, code);                                                       \
      tf_##name##_release(object);                                                                 \
      return CL_SUCCESS;                                                                           \
   }
