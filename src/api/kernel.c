#include "core/kernel.h"

#include "api/util.h"
#include "core/sampler.h"

CL_API_ENTRY cl_kernel CL_API_CALL
clCreateKernel(cl_program handle, const char *name, cl_int *errcode_ret)
{
   struct tf_program *program = tf_program_from_handle(handle);
   struct tf_kernel *kernel = NULL;
   cl_int err;
   if (!program)
      err = tf_error(CL_INVALID_PROGRAM, "not a valid program");
   else
      err = name ? tf_kernel_create(program, name, &kernel) : tf_error(CL_INVALID_VALUE, "no name");
   return tf_result(kernel, err, errcode_ret);
}

/* A kernel on whose signature the devices disagree is left out. */
static cl_int
create_all(struct tf_program *program, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
   cl_uint usable = 0, made = 0;
   struct tf_function *function;
   for (unsigned i = 0; i < tf_program_kernel_count(program); i++) {
      cl_int err = tf_program_find_function(program, tf_program_kernel_name(program, i), &function);
      if (err != CL_SUCCESS && err != CL_INVALID_KERNEL_DEFINITION)
         return err;
      usable += err == CL_SUCCESS;
   }
   if (kernels && capacity < usable)
      return tf_error(CL_INVALID_VALUE, "the program has %u kernels", usable);
   for (unsigned i = 0; kernels && made < usable; i++) {
      struct tf_kernel *kernel;
      cl_int err = tf_kernel_create(program, tf_program_kernel_name(program, i), &kernel);
      if (err == CL_SUCCESS) {
         kernels[made++] = tf_kernel_handle(kernel);
      } else if (err != CL_INVALID_KERNEL_DEFINITION) {
         while (made)
            clReleaseKernel(kernels[--made]);
         return err;
      }
   }
   if (count)
      *count = usable;
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
   TF_UNWRAP(program, program, handle, CL_INVALID_PROGRAM);
   TF_TRY(tf_program_attach(program));
   cl_int err = create_all(program, capacity, kernels, count);
   tf_program_detach(program);
   return err;
}

CL_API_ENTRY cl_kernel CL_API_CALL
clCloneKernel(cl_kernel handle, cl_int *errcode_ret)
{
   struct tf_kernel *original = tf_kernel_from_handle(handle), *clone = NULL;
   cl_int err = original ? tf_kernel_clone(original, &clone)
                         : tf_error(CL_INVALID_KERNEL, "not a valid kernel");
   return tf_result(clone, err, errcode_ret);
}

TF_DEFINE_RETAIN_RELEASE(Kernel, kernel, cl_kernel, CL_INVALID_KERNEL)

static cl_int
set_mem(struct tf_kernel *kernel, cl_uint index, const struct tf_argument *declared, cl_mem handle)
{
   bool wants_image = declared->kind == TF_ARGUMENT_IMAGE;
   struct tf_mem *mem = tf_mem_from_handle(handle);
   if (!mem && (handle || wants_image))
      return tf_error(CL_INVALID_MEM_OBJECT, "argument %u is no memory object", index);
   if (mem && mem->context != kernel->function->context)
      return tf_error(CL_INVALID_CONTEXT, "argument %u belongs to another context", index);
   if (mem && mem->type != (wants_image ? declared->image_type : CL_MEM_OBJECT_BUFFER))
      return tf_error(CL_INVALID_MEM_OBJECT, "argument %u takes another type of memory object",
                      index);
   if (wants_image &&
       ((mem->flags & CL_MEM_READ_ONLY && declared->access != CL_KERNEL_ARG_ACCESS_READ_ONLY) ||
        (mem->flags & CL_MEM_WRITE_ONLY && declared->access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY)))
      return tf_error(CL_INVALID_ARG_VALUE, "the image's flags forbid what argument %u does",
                      index);
   tf_kernel_set(kernel, index)->mem = mem;
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
   TF_UNWRAP(kernel, kernel, handle, CL_INVALID_KERNEL);
   const struct tf_signature *signature = kernel->function->signature;
   if (index >= signature->argument_count)
      return tf_error(CL_INVALID_ARG_INDEX, "%s has no argument %u", signature->name, index);
   const struct tf_argument *declared = &signature->arguments[index];
   enum tf_argument_kind kind = declared->kind;
   /* For the other kinds, no value counts as a null handle. */
   if (value ? kind == TF_ARGUMENT_LOCAL : kind == TF_ARGUMENT_VALUE)
      return tf_error(CL_INVALID_ARG_VALUE, "argument %u of %s takes %s value", index,
                      signature->name, value ? "no" : "a");
   if (kind != TF_ARGUMENT_LOCAL &&
       size != (kind == TF_ARGUMENT_VALUE ? declared->size : sizeof(void *)))
      return tf_error(CL_INVALID_ARG_SIZE, "%zu bytes for argument %u of %s", size, index,
                      signature->name);

   if (kind == TF_ARGUMENT_VALUE) {
      memcpy(kernel->values + tf_kernel_set(kernel, index)->value_offset, value, size);
      return CL_SUCCESS;
   }
   if (kind == TF_ARGUMENT_LOCAL) {
      tf_kernel_set(kernel, index)->local_size = size;
      return CL_SUCCESS;
   }
   void *object = NULL;
   if (value)
      memcpy(&object, value, sizeof(object));
   if (kind != TF_ARGUMENT_SAMPLER)
      return set_mem(kernel, index, declared, object);
   TF_UNWRAP(sampler, sampler, object, CL_INVALID_SAMPLER);
   if (sampler->context != kernel->function->context)
      return tf_error(CL_INVALID_CONTEXT, "argument %u belongs to another context", index);
   tf_kernel_set(kernel, index)->sampler = sampler->mode;
   return CL_SUCCESS;
}
