/* Textures, images and samplers. CUDA joins a texture and a sampler into one object, so each
 * texture keeps one for each sampler that it has met. */
#include <stdlib.h>

#include "drivers/nvidia/nvidia.h"
#include "util/format/u_format.h"
#include "util/u_inlines.h"

/* A sampler is a number: its cu_wrap, and these. */
enum {
   WRAP_BITS = 3,
   LINEAR = 4,
   NORMALIZED = 8,
};

static void *
create_sampler(struct pipe_context *context, const struct pipe_sampler_state *model)
{
   uint8_t *sampler = malloc(sizeof(*sampler));
   if (!sampler)
      return NULL;
   *sampler = model->wrap_s == PIPE_TEX_WRAP_REPEAT            ? CU_WRAP_REPEAT
              : model->wrap_s == PIPE_TEX_WRAP_MIRROR_REPEAT   ? CU_WRAP_MIRROR
              : model->wrap_s == PIPE_TEX_WRAP_CLAMP_TO_BORDER ? CU_WRAP_BORDER
                                                               : CU_WRAP_EDGE;
   *sampler |= (model->mag_img_filter == PIPE_TEX_FILTER_LINEAR ? LINEAR : 0) |
               (model->unnormalized_coords ? 0 : NORMALIZED);
   return sampler;
}

static void
delete_sampler(struct pipe_context *context, void *sampler)
{
   free(sampler);
}

static void
bind_samplers(struct pipe_context *context, mesa_shader_stage stage, unsigned first, unsigned count,
              void **samplers)
{
   for (unsigned i = 0; i < count; i++)
      tf_nv_context(context)->samplers[first + i] = *(uint8_t *)samplers[i];
}

static struct pipe_sampler_view *
create_texture_view(struct pipe_context *context, struct pipe_resource *resource,
                    const struct pipe_sampler_view *model)
{
   struct pipe_sampler_view *view =
      aligned_alloc(_Alignof(struct pipe_sampler_view), sizeof(*view));
   if (view) {
      *view = *model;
      view->texture = resource;
   }
   return view;
}

static void
release_texture_view(struct pipe_context *context, struct pipe_sampler_view *view)
{
   free(view);
}

static void
bind_textures(struct pipe_context *context, mesa_shader_stage stage, unsigned first, unsigned count,
              unsigned unbound, struct pipe_sampler_view **views)
{
   for (unsigned i = 0; i < count; i++) {
      const struct pipe_sampler_view *view = views[i];
      tf_nv_context(context)->textures[first + i] = (struct tf_nv_binding){
         tf_nv_resource(view->texture), view->format, view->u.buf.offset, view->u.buf.size};
   }
}

static void
bind_images(struct pipe_context *context, mesa_shader_stage stage, unsigned first, unsigned count,
            unsigned unbound, const struct pipe_image_view *views)
{
   for (unsigned i = 0; i < count; i++) {
      const struct pipe_image_view *view = &views[i];
      tf_nv_context(context)->images[first + i] = (struct tf_nv_binding){
         tf_nv_resource(view->resource), view->format, view->u.buf.offset, view->u.buf.size};
   }
}

void
tf_nv_init_views(struct pipe_context *context)
{
   context->create_sampler_state = create_sampler;
   context->delete_sampler_state = delete_sampler;
   context->bind_sampler_states = bind_samplers;
   context->create_sampler_view = create_texture_view;
   context->sampler_view_release = release_texture_view;
   context->set_sampler_views = bind_textures;
   context->set_shader_images = bind_images;
}

static cu_result
create_texture_object(const struct tf_nv_resource *texture, unsigned sampler, uint64_t *object)
{
   enum cu_wrap wrap = sampler & WRAP_BITS;
   bool has_integers = util_format_is_pure_integer(texture->base.format);
   bool has_rows =
      texture->base.target != PIPE_TEXTURE_1D && texture->base.target != PIPE_TEXTURE_1D_ARRAY;
   const struct cu_texture_description description = {
      {wrap, has_rows ? wrap : CU_WRAP_EDGE, wrap},
      sampler & LINEAR && !has_integers,
      (has_integers ? CU_TEXTURE_AS_INTEGERS : 0) |
         (sampler & NORMALIZED ? CU_TEXTURE_NORMALIZED_COORDINATES : 0),
   };
   return tf_cuda.TexObjectCreate(
      object, &(struct cu_resource_description){.array = texture->array}, &description, NULL);
}

/* A surface object if there is no sampler. */
static cu_result
find_object(struct tf_nv_resource *texture, unsigned sampler, uint64_t *object)
{
   _Atomic uint64_t *kept =
      sampler == TF_NV_NO_SAMPLER ? &texture->surface : &texture->textures[sampler];
   if ((*object = *kept))
      return CU_SUCCESS;
   simple_mtx_t *lock = &tf_nv_screen(texture->base.screen)->lock;
   cu_result result = CU_SUCCESS;
   simple_mtx_lock(lock);
   if (!(*object = *kept)) {
      result = sampler == TF_NV_NO_SAMPLER
                  ? tf_cuda.SurfObjectCreate(
                       object, &(struct cu_resource_description){.array = texture->array})
                  : create_texture_object(texture, sampler, object);
      *kept = result == CU_SUCCESS ? *object : 0;
   }
   simple_mtx_unlock(lock);
   return result;
}

cu_result
tf_nv_fill_view(struct tf_nv_context *context, const struct tf_nv_key *key, struct tf_nv_slot slot,
                struct tf_nv_view *view)
{
   bool is_texture = slot.index < key->texture_count;
   const struct tf_nv_binding *binding = is_texture
                                            ? &context->textures[slot.index]
                                            : &context->images[slot.index - key->texture_count];
   const struct pipe_resource *resource = &binding->resource->base;
   if (resource->target == PIPE_BUFFER) {
      *view = (struct tf_nv_view){binding->resource->address + binding->offset,
                                  {binding->size / util_format_get_blocksize(binding->format)}};
      return CU_SUCCESS;
   }
   *view = (struct tf_nv_view){
      .size = {resource->width0, resource->height0, resource->depth0 * resource->array_size}};
   unsigned sampler = slot.sampler != TF_NV_NO_SAMPLER ? context->samplers[slot.sampler]
                      : is_texture                     ? CU_WRAP_EDGE
                                                       : TF_NV_NO_SAMPLER;
   return find_object(binding->resource, sampler, &view->handle);
}
