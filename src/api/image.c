#include "api/image.h"

static bool
is_array(cl_mem_object_type type)
{
   return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static bool
has_height(cl_mem_object_type type)
{
   return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
          type == CL_MEM_OBJECT_IMAGE3D;
}

static bool
has_slices(cl_mem_object_type type)
{
   return is_array(type) || type == CL_MEM_OBJECT_IMAGE3D;
}

size_t
tf_image_api_slice_pitch(const struct tf_mem *image)
{
   return has_slices(image->type) ? image->slice_pitch : 0;
}

bool
tf_image_host_layout(const struct tf_mem *image, const size_t size[3], size_t *row_pitch,
                     size_t *slice_pitch)
{
   size_t row = size[0] * image->texel_size, slice, all;
   if (!*row_pitch)
      *row_pitch = row;
   if (*row_pitch < row || __builtin_mul_overflow(*row_pitch, size[1], &slice))
      return false;
   if (!*slice_pitch || !has_slices(image->type))
      *slice_pitch = slice;
   return *slice_pitch >= slice && !__builtin_mul_overflow(*slice_pitch, size[2], &all);
}

cl_int
tf_check_has_images(const struct tf_context *context)
{
   for (unsigned i = 0; i < context->device_count; i++) {
      if (context->devices[i]->target.features[TF_FEATURE_IMAGES])
         return CL_SUCCESS;
   }
   return tf_error(CL_INVALID_OPERATION, "no device of the context has images");
}

cl_int
tf_check_image_fits(struct tf_device *device, const struct tf_mem *image)
{
   if (!device->target.features[TF_FEATURE_IMAGES])
      return tf_error(CL_INVALID_OPERATION, "the device has no images");
   bool is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
   size_t side = is_3d ? device->max_image_3d : device->max_image_2d;
   if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      side = device->max_image_buffer;
   const size_t *shape = image->shape;
   if (shape[0] > side || shape[1] > side || shape[2] > (is_3d ? side : device->max_image_layers) ||
       shape[0] * shape[1] * shape[2] * image->texel_size > device->max_allocation)
      return tf_error(CL_INVALID_IMAGE_SIZE, "%zu x %zu x %zu", shape[0], shape[1], shape[2]);
   if (!tf_device_has_format(device, image->format, image->type, image->flags))
      return tf_error(CL_IMAGE_FORMAT_NOT_SUPPORTED, "not for this type of image and access");
   return CL_SUCCESS;
}

static cl_int
check_fits_somewhere(const struct tf_mem *image)
{
   cl_int err = CL_INVALID_OPERATION;
   for (unsigned i = 0; err != CL_SUCCESS && i < image->context->device_count; i++) {
      struct tf_device *device = image->context->devices[i];
      if (device->target.features[TF_FEATURE_IMAGES])
         err = tf_check_image_fits(device, image);
   }
   return err;
}

/* The view of a buffer counts its rows in 16 bits of texels. */
#define MAX_BUFFER_ROW UINT16_MAX

static cl_int
lay_over_buffer(struct tf_mem *model)
{
   const struct tf_mem *buffer = model->parent;
   if (model->size > buffer->size)
      return tf_error(model->type == CL_MEM_OBJECT_IMAGE2D ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR
                                                           : CL_INVALID_IMAGE_SIZE,
                      "the image needs %zu bytes", model->size);
   if (model->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      return CL_SUCCESS;
   size_t pitch = model->row_pitch / model->texel_size;
   uintptr_t address = buffer->flags & CL_MEM_USE_HOST_PTR
                          ? (uintptr_t)buffer->storage->copies[TF_HOST_COPY].host + buffer->offset
                          : 0;
   for (unsigned i = 0; i < model->context->device_count; i++) {
      const struct tf_device *device = model->context->devices[i];
      if (!device->target.features[TF_FEATURE_IMAGE2D_FROM_BUFFER])
         return tf_error(CL_INVALID_OPERATION, "a device cannot make a 2D image from a buffer");
      if (pitch % device->image_pitch_alignment ||
          address % (device->image_base_alignment * model->texel_size))
         return tf_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the rows are not aligned");
   }
   if (pitch > MAX_BUFFER_ROW || model->size > INT32_MAX)
      return tf_error(CL_INVALID_IMAGE_SIZE, "too large for an image over a buffer");
   return CL_SUCCESS;
}

/* Of the channel orders that may differ, we have only CL_DEPTH and CL_R. */
static cl_int
lay_over_image(struct tf_mem *model)
{
   const struct tf_mem *image = model->parent;
   if (memcmp(model->shape, image->shape, sizeof(image->shape)) != 0)
      return tf_error(CL_INVALID_IMAGE_DESCRIPTOR, "the sizes differ from the other image's");
   if (model->format->pipe != image->format->pipe)
      return tf_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the formats do not go together");
   model->row_pitch = image->row_pitch;
   model->slice_pitch = image->slice_pitch;
   model->size = image->size;
   return CL_SUCCESS;
}

static cl_int
find_parent(cl_context context, const cl_image_desc *description, struct tf_mem **parent)
{
   cl_mem_object_type type = description->image_type;
   *parent = tf_mem_from_handle(description->mem_object);
   bool is_allowed = !description->mem_object && type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
   if (*parent && tf_context_handle((*parent)->context) == context) {
      is_allowed = (*parent)->format
                      ? type == CL_MEM_OBJECT_IMAGE2D && (*parent)->type == type
                      : type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
   }
   return is_allowed
             ? CL_SUCCESS
             : tf_error(CL_INVALID_IMAGE_DESCRIPTOR, "the wrong memory object for this type");
}

static cl_int
describe(struct tf_mem *model, const cl_image_format *format, const cl_image_desc *description)
{
   if (!format || !tf_format_is_valid(format))
      return tf_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "no such format");
   TF_TRY(tf_check_has_images(model->context));
   cl_mem_object_type type = model->type = description->image_type;
   model->shape[0] = description->image_width;
   model->shape[1] = has_height(type) ? description->image_height : 1;
   model->shape[2] = is_array(type)     ? description->image_array_size
                     : has_slices(type) ? description->image_depth
                                        : 1;
   if (!model->shape[0] || !model->shape[1] || !model->shape[2])
      return tf_error(CL_INVALID_IMAGE_DESCRIPTOR, "a size of zero");
   model->format = tf_format_find(format);
   if (!model->format)
      return tf_error(CL_IMAGE_FORMAT_NOT_SUPPORTED, "order 0x%x, type 0x%x",
                      format->image_channel_order, format->image_channel_data_type);
   model->texel_size = util_format_get_blocksize(model->format->pipe);
   return check_fits_somewhere(model);
}

static cl_int
create(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
       const cl_image_format *format, const cl_image_desc *description, void *host_ptr,
       struct tf_mem **created)
{
   TF_UNWRAP(context, owner, context, CL_INVALID_CONTEXT);
   if (!description || !tf_is_image_type(description->image_type) || description->num_mip_levels ||
       description->num_samples)
      return tf_error(CL_INVALID_IMAGE_DESCRIPTOR, "no such type, or levels or samples");
   struct tf_mem model, *parent;
   TF_TRY(find_parent(context, description, &parent));
   TF_TRY(tf_mem_model_init(&model, context, properties, flags, parent, host_ptr));
   TF_TRY(describe(&model, format, description));

   struct tf_place contents = {
      {host_ptr}, 0, description->image_row_pitch, description->image_slice_pitch};
   bool may_have_pitch = host_ptr || parent;
   if ((!may_have_pitch &&
        (contents.row_pitch || (contents.slice_pitch && has_slices(model.type)))) ||
       !tf_image_host_layout(&model, model.shape, &contents.row_pitch, &contents.slice_pitch) ||
       contents.row_pitch % model.texel_size || contents.slice_pitch % contents.row_pitch)
      return tf_error(CL_INVALID_IMAGE_DESCRIPTOR, "pitches of %zu and %zu", contents.row_pitch,
                      contents.slice_pitch);
   if (parent || flags & CL_MEM_USE_HOST_PTR) {
      model.row_pitch = contents.row_pitch;
      model.slice_pitch = contents.slice_pitch;
   }
   tf_image_host_layout(&model, model.shape, &model.row_pitch, &model.slice_pitch);
   model.size = model.slice_pitch * model.shape[2];
   if (parent)
      TF_TRY(parent->format ? lay_over_image(&model) : lay_over_buffer(&model));
   return tf_mem_create(&model, &contents, created);
}

CL_API_ENTRY cl_mem CL_API_CALL
clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                            cl_mem_flags flags, const cl_image_format *format,
                            const cl_image_desc *description, void *host_ptr, cl_int *errcode_ret)
{
   struct tf_mem *image = NULL;
   cl_int err = create(context, properties, flags, format, description, host_ptr, &image);
   return tf_result(image, err, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL
clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
              const cl_image_desc *description, void *host_ptr, cl_int *errcode_ret)
{
   return clCreateImageWithProperties(context, NULL, flags, format, description, host_ptr,
                                      errcode_ret);
}

/* Before there were descriptors, their errors counted as the size's. */
static cl_mem
create_old_style(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                 const cl_image_desc *description, void *host_ptr, cl_int *errcode_ret)
{
   struct tf_mem *image = NULL;
   cl_int err = create(context, NULL, flags, format, description, host_ptr, &image);
   return tf_result(image, err == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : err,
                    errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL
clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                size_t height, size_t row_pitch, void *host_ptr, cl_int *errcode_ret)
{
   cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
   return create_old_style(context, flags, format, &description, host_ptr, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL
clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_ptr,
                cl_int *errcode_ret)
{
   /* This call takes no depth of 1. */
   cl_image_desc description = {
      CL_MEM_OBJECT_IMAGE3D, width, height, depth > 1 ? depth : 0, 0, row_pitch, slice_pitch};
   return create_old_style(context, flags, format, &description, host_ptr, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL
clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type,
                           cl_uint capacity, cl_image_format *formats, cl_uint *count)
{
   TF_UNWRAP(context, context, handle, CL_INVALID_CONTEXT);
   TF_TRY(tf_check_mem_flags(flags));
   if (!tf_is_image_type(type) || (formats && !capacity))
      return tf_error(CL_INVALID_VALUE, "not a type of image, or no room for an answer");
   cl_uint found = 0;
   for (const struct tf_format *format = tf_formats; format < tf_formats + TF_FORMAT_COUNT;
        format++) {
      bool is_supported = false;
      for (unsigned i = 0; i < context->device_count; i++)
         is_supported |= tf_device_has_format(context->devices[i], format, type, flags);
      if (is_supported && formats && found < capacity)
         formats[found] = format->cl;
      found += is_supported;
   }
   if (count)
      *count = found;
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clGetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void *value, size_t *size)
{
   TF_UNWRAP(mem, image, handle, CL_INVALID_MEM_OBJECT);
   if (!image->format)
      return tf_error(CL_INVALID_MEM_OBJECT, "not an image");
   const struct tf_info out = {capacity, value, size};
   switch (name) {
   case CL_IMAGE_FORMAT:
      return tf_info_write(&out, &image->format->cl, sizeof(cl_image_format));
   case CL_IMAGE_ELEMENT_SIZE:
      return tf_info_value(&out, size_t, image->texel_size);
   case CL_IMAGE_ROW_PITCH:
      return tf_info_value(&out, size_t, image->row_pitch);
   case CL_IMAGE_SLICE_PITCH:
      return tf_info_value(&out, size_t, tf_image_api_slice_pitch(image));
   case CL_IMAGE_WIDTH:
      return tf_info_value(&out, size_t, image->shape[0]);
   case CL_IMAGE_HEIGHT:
      return tf_info_value(&out, size_t, has_height(image->type) ? image->shape[1] : 0);
   case CL_IMAGE_DEPTH:
      return tf_info_value(&out, size_t,
                           image->type == CL_MEM_OBJECT_IMAGE3D ? image->shape[2] : 0);
   case CL_IMAGE_ARRAY_SIZE:
      return tf_info_value(&out, size_t, is_array(image->type) ? image->shape[2] : 0);
   case CL_IMAGE_BUFFER:
      return tf_info_value(&out, cl_mem,
                           image->parent && !image->parent->format ? tf_mem_handle(image->parent)
                                                                   : NULL);
   case CL_IMAGE_NUM_MIP_LEVELS:
   case CL_IMAGE_NUM_SAMPLES:
      return tf_info_value(&out, cl_uint, 0);
   default:
      return tf_info_unknown(name);
   }
}
