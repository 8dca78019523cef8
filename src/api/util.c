#include "api/util.h"

cl_int
tf_info_write(const struct tf_info *out, const void *value, size_t size)
{
   if (out->value && out->capacity < size)
      return tf_error(CL_INVALID_VALUE, "the answer takes %zu bytes, not %zu", size, out->capacity);
   if (out->value && size)
      memcpy(out->value, value, size);
   if (out->size)
      *out->size = size;
   return CL_SUCCESS;
}

cl_int
tf_properties_read(const cl_properties *list, struct tf_property *known, unsigned known_count,
                   cl_int error, size_t *size)
{
   const cl_properties *next = list;
   for (; next && *next; next += 2) {
      struct tf_property *property = known;
      while (property < known + known_count && property->name != next[0])
         property++;
      if (property == known + known_count || property->is_given) {
         tf_debug_log(TF_DEBUG_ERRORS, "property 0x%llx is unknown or repeated",
                      (long long)next[0]);
         return error;
      }
      *property = (struct tf_property){next[0], next[1], true};
   }
   *size = list ? (next - list + 1) * sizeof(*list) : 0;
   return CL_SUCCESS;
}
