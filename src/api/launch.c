#include "api/launch.h"

#include "api/image.h"
#include "core/allocation.h"
#include "core/group_size.h"

static bool
is_allocated(struct tf_context *context, uint64_t address)
{
   const struct tf_allocation *found = tf_allocation_find(context, address, TF_ANY_DEVICE);
   if (found)
      tf_mem_release(found->mem);
   return found;
}

/* Any other pointer would make a GPU fault, and so end its context. */
static cl_int
check_svm_pointer(const struct tf_queue *queue, uint64_t address)
{
   if (!address || queue->device->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
      return CL_SUCCESS;
   if (!queue->device->svm)
      return tf_error(CL_INVALID_OPERATION, "the device shares no virtual memory");
   /* It may point to the end of an array. */
   return is_allocated(queue->context, address) || is_allocated(queue->context, address - 1)
             ? CL_SUCCESS
             : tf_error(CL_INVALID_OPERATION, "the device takes no pointer but clSVMAlloc's");
}

cl_int
tf_check_arguments(const struct tf_queue *queue, const struct tf_kernel *kernel)
{
   const struct tf_signature *signature = kernel->function->signature;
   if (!kernel->unset_count && queue->context->device_count == 1 && !kernel->has_had_svm)
      return CL_SUCCESS;
   for (unsigned i = 0; i < signature->argument_count; i++) {
      if (!kernel->arguments[i].is_set)
         return tf_error(CL_INVALID_KERNEL_ARGS, "argument %u of %s is not set", i,
                         signature->name);
      if (signature->arguments[i].kind == TF_ARGUMENT_IMAGE)
         TF_TRY(tf_check_image_fits(queue->device, kernel->arguments[i].mem));
      if (kernel->arguments[i].is_address && kernel->arguments[i].is_svm)
         TF_TRY(check_svm_pointer(queue, kernel->arguments[i].address));
   }
   return CL_SUCCESS;
}

static cl_int
read_group_size(const struct tf_code *code, const uint32_t required[3], const size_t *given,
                struct tf_ndrange *range)
{
   const struct tf_device *device = code->device;
   bool is_uniform = !(code->module->codegen_flags & TF_CODEGEN_NON_UNIFORM);
   if (!given && !required[0])
      return CL_SUCCESS;
   size_t sizes[3], total = 1;
   for (unsigned i = 0; i < 3; i++) {
      sizes[i] = !given ? required[i] : i < range->dimensions ? given[i] : 1;
      if (required[0] && sizes[i] != required[i])
         return tf_error(CL_INVALID_WORK_GROUP_SIZE, "the kernel requires %u in dimension %u",
                         required[i], i);
      if (sizes[i] > device->max_group_shape[i])
         return tf_error(CL_INVALID_WORK_ITEM_SIZE, "%zu in dimension %u", sizes[i], i);
   }
   for (unsigned i = 0; i < 3; i++) {
      if (!sizes[i] || (is_uniform && range->size[i] % sizes[i]))
         return tf_error(CL_INVALID_WORK_GROUP_SIZE,
                         "%zu does not divide the range in dimension %u", sizes[i], i);
      range->group_size[i] = sizes[i];
      total *= sizes[i];
   }
   if (total > device->target.max_work_group_size)
      return tf_error(CL_INVALID_WORK_GROUP_SIZE, "%zu work-items in a group", total);
   return CL_SUCCESS;
}

cl_int
tf_check_kernel(const struct tf_queue *queue, cl_kernel handle, struct tf_kernel **checked)
{
   TF_UNWRAP(kernel, kernel, handle, CL_INVALID_KERNEL);
   const struct tf_function *function = kernel->function;
   if (function->context != queue->context)
      return tf_error(CL_INVALID_CONTEXT, "the kernel belongs to another context");
   if (!function->codes[queue->device_index].module)
      return tf_error(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel is not built for this device");
   *checked = kernel;
   return CL_SUCCESS;
}

cl_int
tf_check_range(const struct tf_queue *queue, const struct tf_kernel *kernel, cl_uint dimensions,
               const size_t *offset, const size_t *size, const size_t *group_size,
               struct tf_ndrange *range)
{
   if (dimensions < 1 || dimensions > 3)
      return tf_error(CL_INVALID_WORK_DIMENSION, "%u", dimensions);

   *range = (struct tf_ndrange){dimensions, .size = {1, 1, 1}};
   for (unsigned i = 0; i < dimensions; i++) {
      range->size[i] = size ? size[i] : 0;
      range->offset[i] = offset ? offset[i] : 0;
      if (range->offset[i] > SIZE_MAX - range->size[i])
         return tf_error(CL_INVALID_GLOBAL_OFFSET, "ids overflow in dimension %u", i);
   }
   return read_group_size(&kernel->function->codes[queue->device_index],
                          kernel->function->signature->required_size, group_size, range);
}

static cl_int
enqueue(const struct tf_enqueue *request, cl_kernel handle, cl_uint dimensions,
        const size_t *offset, const size_t *size, const size_t *group_size)
{
   struct tf_kernel *kernel;
   struct tf_ndrange range;
   TF_TRY(tf_check_kernel(request->queue, handle, &kernel));
   TF_TRY(tf_check_arguments(request->queue, kernel));
   TF_TRY(tf_check_range(request->queue, kernel, dimensions, offset, size, group_size, &range));
   return tf_enqueue_launch(request, kernel, &range);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                       const size_t *offset, const size_t *size, const size_t *group_size,
                       cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_NDRANGE_KERNEL);
   return enqueue(&request, kernel, dimensions, offset, size, group_size);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
              const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_TASK);
   const size_t one = 1;
   return enqueue(&request, kernel, 1, NULL, &one, &one);
}

CL_API_ENTRY cl_int CL_API_CALL
clGetKernelSuggestedLocalWorkSize(cl_command_queue queue_handle, cl_kernel handle,
                                  cl_uint dimensions, const size_t *offset, const size_t *size,
                                  size_t *group_size)
{
   TF_UNWRAP(queue, queue, queue_handle, CL_INVALID_COMMAND_QUEUE);
   struct tf_kernel *kernel;
   struct tf_ndrange range;
   TF_TRY(tf_check_kernel(queue, handle, &kernel));
   TF_TRY(tf_check_arguments(queue, kernel));
   TF_TRY(tf_check_range(queue, kernel, dimensions, offset, size, NULL, &range));
   if (!range.size[0] || !range.size[1] || !range.size[2])
      return tf_error(CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
   if (!group_size)
      return tf_error(CL_INVALID_VALUE, "no room for the answer");
   if (!range.group_size[0])
      tf_choose_group_size(queue->device, &range);
   for (unsigned i = 0; i < dimensions; i++)
      group_size[i] = range.group_size[i];
   return CL_SUCCESS;
}
