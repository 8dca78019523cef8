/* What the compiler knows about a device. It is plain data without pointers and with its padding
 * zeroed, so that it can be hashed into cache keys and sent to the compile server. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <CL/cl.h>

#include "compiler/nir/nir_shader_compiler_options.h"

/* The extensions and optional OpenCL C features that a device may have. */
enum tf_feature {
   TF_FEATURE_INT64,
   TF_FEATURE_FP64,
   TF_FEATURE_FP16,
   TF_FEATURE_PACKED_DOT_PRODUCT,
   TF_FEATURE_VECTOR_DOT_PRODUCT,
   TF_FEATURE_EXTENDED_BIT_OPS,
   TF_FEATURE_EXPECT_ASSUME,
   TF_FEATURE_CLOCK,
   TF_FEATURE_DEVICE_CLOCK,
   TF_FEATURE_WORK_GROUP_CLOCK,
   TF_FEATURE_SUB_GROUP_CLOCK,
   TF_FEATURE_IMAGES,
   TF_FEATURE_READ_WRITE_IMAGES,
   TF_FEATURE_3D_IMAGE_WRITES,
   TF_FEATURE_DEPTH_IMAGES,
   TF_FEATURE_IMAGE2D_FROM_BUFFER,
   TF_FEATURE_SUBGROUPS, /* Up to TF_FEATURE_REQUIRED_SUBGROUP_SIZE, all come with it. */
   TF_FEATURE_SUBGROUP_EXTENDED_TYPES,
   TF_FEATURE_SUBGROUP_NON_UNIFORM_VOTE,
   TF_FEATURE_SUBGROUP_BALLOT,
   TF_FEATURE_SUBGROUP_NON_UNIFORM_ARITHMETIC,
   TF_FEATURE_SUBGROUP_SHUFFLE,
   TF_FEATURE_SUBGROUP_SHUFFLE_RELATIVE,
   TF_FEATURE_SUBGROUP_CLUSTERED_REDUCE,
   TF_FEATURE_SUBGROUP_ROTATE,
   TF_FEATURE_REQUIRED_SUBGROUP_SIZE,
   TF_FEATURE_WORK_GROUP_COLLECTIVES,
   TF_FEATURE_INDEPENDENT_SUBGROUPS, /* Each makes progress while another waits for it. */
   TF_FEATURE_INTEL_SUBGROUPS,
   TF_FEATURE_BYTE_ADDRESSABLE_STORE,
   TF_FEATURE_GLOBAL_INT32_BASE_ATOMICS,
   TF_FEATURE_GLOBAL_INT32_EXTENDED_ATOMICS,
   TF_FEATURE_LOCAL_INT32_BASE_ATOMICS,
   TF_FEATURE_LOCAL_INT32_EXTENDED_ATOMICS,
   TF_FEATURE_GENERIC_ADDRESS_SPACE,
   TF_FEATURE_PROGRAM_SCOPE_VARIABLES,
   TF_FEATURE_ATOMIC_ORDER_ACQ_REL,
   TF_FEATURE_ATOMIC_ORDER_SEQ_CST,
   TF_FEATURE_ATOMIC_SCOPE_DEVICE,
   TF_FEATURE_ATOMIC_SCOPE_ALL_DEVICES,
   TF_FEATURE_INT64_BASE_ATOMICS,
   TF_FEATURE_INT64_EXTENDED_ATOMICS,
   TF_FEATURE_FLOAT_ATOMICS,
   TF_FEATURE_FP32_GLOBAL_ATOMIC_ADD,
   TF_FEATURE_FP32_GLOBAL_ATOMIC_MIN_MAX,
   TF_FEATURE_FP32_LOCAL_ATOMIC_ADD,
   TF_FEATURE_FP32_LOCAL_ATOMIC_MIN_MAX,
   TF_FEATURE_FP64_GLOBAL_ATOMIC_ADD,
   TF_FEATURE_FP64_GLOBAL_ATOMIC_MIN_MAX,
   TF_FEATURE_FP64_LOCAL_ATOMIC_ADD,
   TF_FEATURE_FP64_LOCAL_ATOMIC_MIN_MAX,
   TF_FEATURE_FP16_GLOBAL_ATOMIC_ADD,
   TF_FEATURE_FP16_GLOBAL_ATOMIC_MIN_MAX,
   TF_FEATURE_FP16_GLOBAL_ATOMIC_LOAD_STORE,
   TF_FEATURE_FP16_LOCAL_ATOMIC_ADD,
   TF_FEATURE_FP16_LOCAL_ATOMIC_MIN_MAX,
   TF_FEATURE_FP16_LOCAL_ATOMIC_LOAD_STORE,
   TF_FEATURE_CXX_FOR_OPENCL,
   TF_FEATURE_SPIRV_LINKONCE_ODR,
   TF_FEATURE_SPIRV_QUERIES,
   TF_FEATURE_ICD,
   TF_FEATURE_IL_PROGRAM,
   TF_FEATURE_EXTENDED_VERSIONING,
   TF_FEATURE_CREATE_COMMAND_QUEUE,
   TF_FEATURE_DEVICE_UUID,
   TF_FEATURE_PCI_BUS_INFO,
   TF_FEATURE_SUGGESTED_LOCAL_WORK_SIZE,
   TF_FEATURE_UNIFIED_SHARED_MEMORY,
   TF_FEATURE_BUFFER_DEVICE_ADDRESS,
   TF_FEATURE_COMMAND_BUFFER,
   TF_FEATURE_MUTABLE_DISPATCH,
   TF_FEATURE_SPIRV_NO_INTEGER_WRAP_DECORATION,
   TF_FEATURE_NVIDIA_DIALECT, /* With NVIDIA's name go inline PTX and the -cl-nv-* options. */
   TF_FEATURE_COUNT,
};

#define TF_FEATURE_MAX_CAPABILITIES 8

/* One table serves the device queries, Clang's options, the translator's extensions and the
 * validation of SPIR-V. An extension with several C features or SPIR-V extensions takes a row for
 * each. core/device.c says which devices have a feature that is not universal. */
struct tf_feature_info {
   const char *extension;       /* Listed in CL_DEVICE_EXTENSIONS, or NULL. */
   const char *c_feature;       /* Listed in CL_DEVICE_OPENCL_C_FEATURES, or NULL. */
   cl_version version;          /* Of the extension. */
   const char *spirv_extension; /* What the feature admits in a module, or NULL. */
   uint32_t spirv_capabilities[TF_FEATURE_MAX_CAPABILITIES]; /* Likewise; zeros fill the rest. */
   bool is_universal;                                        /* Every device has it. */
   bool in_every_language; /* Its C feature has a macro even before OpenCL C 2.0. */
};

extern const struct tf_feature_info tf_features[TF_FEATURE_COUNT];

/* An extension or a feature that OpenCL 3.1 needs and that is not among these, or NULL. */
const char *tf_find_lack_for_3_1(const bool *features);

/* Every device takes SPIR-V from 1.0 up to this minor version. */
#define TF_SPIRV_MAX_MINOR 6

/* A ballot is one word. */
#define TF_MAX_SUBGROUP_SIZE 32

struct tf_target {
   char
      driver[32]; /* As TREFOIL_DEVICES names it. For cache keys and dumps, never for decisions. */
   char device[128];
   bool features[TF_FEATURE_COUNT];
   cl_device_fp_config single_fp_config;
   uint32_t max_parameter_size;
   uint32_t max_work_group_size;
   uint32_t subgroup_size;  /* Of a kernel that requires none; 0 without sub-groups. */
   uint32_t subgroup_sizes; /* A bit for each size that a kernel may require. */
   uint32_t wave_size;      /* Of the driver's own sub-groups, if smaller ones are cut from them. */
   uint32_t local_memory_size;
   uint32_t max_private_size, max_nesting; /* Zero if the driver has no limit of its own. */
   uint32_t texture_slots, image_slots, max_samplers; /* How many the screen can bind. */
   bool loads_images;                                 /* Whether it can read one that it writes. */
   bool moves_image_blocks; /* Whether it takes the image accesses of tf_nir_lower_blocks. */
   uint32_t printf_buffer_size;
   bool images_as_deref, samplers_as_deref; /* The screen's nir_*_as_deref capabilities. */
   uint8_t host_lanes; /* Work-items in a vector if kernels run on the host's threads; else 0. */
   bool static_local_memory;  /* A shader must itself reserve room for its local arguments. */
   bool software_native_math; /* native_exp and its kin come from the built-in library. */
   bool accurate_exp2;        /* The instruction for 2^x is within 2 ulp. */
   bool lacks_division;       /* It only estimates quotients and roots, even of doubles. */
   bool reorders_work_items;  /* Its sub-groups need not be runs of its linear local ids. */
   bool heeds_noinline;
   bool adds_floats_atomically; /* Otherwise such an addition becomes a loop of swaps. */
   bool flushes_atomic_sums; /* That addition takes denormal floats in global memory for zeros. */
   bool exchanges_halves;    /* Atomically; otherwise that too is a loop of swaps. */
   bool locks_wide_local_atomics; /* Its atomics in local memory have only 32 bits. */
   /* A clear lower_ffma32 or lower_ffma64 promises that ffma is fused. */
   nir_shader_compiler_options nir_options; /* The driver's, with its pointers cleared. */
};
