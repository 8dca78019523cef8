/* Giving a kernel pointers: as its arguments, and as those that it may follow. */
#include "api/extensions.h"
#include "core/kernel.h"

static cl_int
require(const struct tf_kernel *kernel, cl_device_svm_capabilities svm)
{
   const struct tf_context *context = kernel->function->context;
   for (unsigned i = 0; i < context->device_count; i++) {
      if (context->devices[i]->svm & svm)
         return CL_SUCCESS;
   }
   return tf_error(CL_INVALID_OPERATION, "no device of the context shares such memory");
}

static cl_int
require_family(const struct tf_kernel *kernel, enum tf_pointer_family family)
{
   if (family != TF_DEVICE_POINTERS)
      return require(kernel, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
   return tf_context_has_feature(kernel->function->context, TF_FEATURE_BUFFER_DEVICE_ADDRESS)
             ? CL_SUCCESS
             : tf_error(CL_INVALID_OPERATION, "no device of the context gives out addresses");
}

static cl_int
set_address(cl_kernel handle, cl_uint index, enum tf_pointer_family family, uint64_t address)
{
   TF_UNWRAP(kernel, kernel, handle, CL_INVALID_KERNEL);
   TF_TRY(require_family(kernel, family));
   const struct tf_signature *signature = kernel->function->signature;
   if (index >= signature->argument_count)
      return tf_error(CL_INVALID_ARG_INDEX, "%s has no argument %u", signature->name, index);
   enum tf_argument_kind kind = signature->arguments[index].kind;
   if (family == TF_DEVICE_POINTERS && kind != TF_ARGUMENT_GLOBAL)
      return tf_error(CL_INVALID_ARG_INDEX, "argument %u is no global pointer", index);
   if (kind != TF_ARGUMENT_GLOBAL && kind != TF_ARGUMENT_CONSTANT)
      return tf_error(CL_INVALID_ARG_VALUE, "argument %u is no global or constant pointer", index);
   struct tf_kernel_argument *argument = tf_kernel_set(kernel, index);
   argument->is_address = true;
   argument->is_svm = family == TF_SVM_POINTERS;
   kernel->has_had_svm |= argument->is_svm;
   argument->address = address;
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
   return set_address(kernel, index, TF_SVM_POINTERS, (uintptr_t)pointer);
}

CL_API_ENTRY cl_int CL_API_CALL
clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer)
{
   return set_address(kernel, index, TF_USM_POINTERS, (uintptr_t)pointer);
}

CL_API_ENTRY cl_int CL_API_CALL
clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_mem_device_address_ext address)
{
   return set_address(kernel, index, TF_DEVICE_POINTERS, address);
}

static cl_int
set_pointers(struct tf_kernel *kernel, enum tf_pointer_family family, size_t size,
             const void *pointers)
{
   TF_TRY(require_family(kernel, family));
   if (size % sizeof(void *) || size > UINT32_MAX || (size && !pointers))
      return tf_error(CL_INVALID_VALUE, "no list of pointers in %zu bytes", size);
   struct tf_reach *reach = tf_kernel_reach(kernel);
   return reach ? tf_reach_set(reach, family, pointers, size) : tf_out_of_memory();
}

static cl_int
set_flag(struct tf_kernel *kernel, cl_kernel_exec_info name, size_t size, const cl_bool *flag)
{
   TF_TRY(require_family(kernel, TF_SVM_POINTERS));
   if (size != sizeof(*flag) || !flag)
      return tf_error(CL_INVALID_VALUE, "no truth value in %zu bytes", size);
   if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
      return *flag ? require(kernel, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) : CL_SUCCESS;
   struct tf_reach *reach = tf_kernel_reach(kernel);
   if (!reach)
      return tf_out_of_memory();
   reach->any_usm[name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL] = *flag;
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value)
{
   TF_UNWRAP(kernel, kernel, handle, CL_INVALID_KERNEL);
   switch (name) {
   case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      return set_pointers(kernel, TF_SVM_POINTERS, size, value);
   case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
      return set_pointers(kernel, TF_USM_POINTERS, size, value);
   case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
      return set_pointers(kernel, TF_DEVICE_POINTERS, size, value);
   case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
   case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
   case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
   case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      return set_flag(kernel, name, size, value);
   default:
      return tf_error(CL_INVALID_VALUE, "unknown setting 0x%x", name);
   }
}
