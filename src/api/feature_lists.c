#include "api/feature_lists.h"

#include <stdio.h>

cl_int
tf_info_extension_string(const struct tf_info *out, const bool has[TF_FEATURE_COUNT])
{
   char text[TF_FEATURE_COUNT * CL_NAME_VERSION_MAX_NAME_SIZE] = "", *end = text;
   for (unsigned i = 0; i < TF_FEATURE_COUNT; i++) {
      if (has[i] && tf_features[i].extension)
         end = stpcpy(stpcpy(end, end == text ? "" : " "), tf_features[i].extension);
   }
   return tf_info_string(out, text);
}

static cl_int
list(const struct tf_info *out, const bool has[TF_FEATURE_COUNT], bool of_language)
{
   cl_name_version entries[TF_FEATURE_COUNT] = {0}, *next = entries;
   for (unsigned i = 0; i < TF_FEATURE_COUNT; i++) {
      const char *name = of_language ? tf_features[i].c_feature : tf_features[i].extension;
      if (!has[i] || !name)
         continue;
      next->version = of_language ? CL_MAKE_VERSION(3, 0, 0) : tf_features[i].version;
      snprintf(next->name, sizeof(next->name), "%s", name);
      next++;
   }
   return tf_info_write(out, entries, (next - entries) * sizeof(*entries));
}

cl_int
tf_info_extensions(const struct tf_info *out, const bool has[TF_FEATURE_COUNT])
{
   return list(out, has, false);
}

cl_int
tf_info_c_features(const struct tf_info *out, const bool has[TF_FEATURE_COUNT])
{
   return list(out, has, true);
}
