#include "core/sampler.h"

#include <stdlib.h>

struct tf_sampler *
tf_sampler_create(struct tf_context *context, struct tf_sampler_mode mode,
                  const cl_sampler_properties *properties, size_t properties_size)
{
   struct tf_sampler *sampler = malloc(sizeof(*sampler) + properties_size);
   if (!sampler)
      return NULL;
   tf_object_init(&sampler->base, TF_TYPE_SAMPLER);
   sampler->context = tf_context_retain(context);
   sampler->mode = mode;
   sampler->properties_size = properties_size;
   if (properties_size)
      memcpy(sampler->properties, properties, properties_size);
   return sampler;
}

void
tf_sampler_destroy(struct tf_sampler *sampler)
{
   tf_context_release(sampler->context);
   free(sampler);
}
