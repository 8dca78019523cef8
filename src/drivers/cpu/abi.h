/* What the driver in the library and its compiler in the server agree on. */
#pragma once

#include <stdint.h>

#include "compiler/linear_image.h"
#include "drivers/common/variant_key.h"

enum tf_cpu_isa {
   TF_CPU_BASELINE, /* What every processor of the architecture has. */
   TF_CPU_AVX2,
   TF_CPU_AVX512,
   TF_CPU_AVX512_VBMI,
};

static inline unsigned
tf_cpu_vector_width(enum tf_cpu_isa isa)
{
   return isa >= TF_CPU_AVX512 ? 16 : isa == TF_CPU_AVX2 ? 8 : 4;
}

#define TF_CPU_CACHE_LINE 64
#define TF_CPU_LOCAL_MEMORY 65536
#define TF_CPU_MAX_GROUP_SIZE 1024
/* So much can be read and written back on either side of local and private memory. */
#define TF_CPU_MARGIN 16384
/* What a kernel finds free, and how much of that its large frames may take. */
#define TF_CPU_STACK_SIZE (1 << 20)
#define TF_CPU_MAX_FRAMES (768 << 10)
/* A little more than a stack, so that the stacks start in different cache sets. */
#define TF_CPU_STRAND_SIZE (TF_CPU_STACK_SIZE + 2112)
/* Instructions. Each value of a draft may take room on the stack. */
#define TF_CPU_MAX_DRAFT_SIZE 16000

/* How many work-items run in step. */
enum tf_cpu_layout {
   TF_CPU_GUESSED_LAYOUT,
   TF_CPU_SCALAR_LAYOUT,
   TF_CPU_SPREAD_LAYOUT, /* A lane for each component of a work-item's vectors. */
   TF_CPU_VECTOR_LAYOUT, /* One piece; each layout after it has twice as many. */
};

struct tf_cpu_key {
   uint16_t layout;
   uint8_t isa;
   uint8_t overhangs[2]; /* The last groups along x and y reach past tf_cpu_launch.size. */
   uint8_t transposes;   /* The grid, and all that describes it here, has x and y swapped. */
   uint8_t
      prefetches;   /* The kernel has a loop, and its buffers are too large for a core's cache. */
   uint8_t streams; /* The buffers are too large for the cache. */
   uint16_t merged_size[3]; /* The kernel's local size, if it asks but runs in other groups. */
};

/* It ends after the last slot that the kernel uses. */
struct tf_cpu_full_key {
   struct tf_cpu_key base;
   struct tf_image_slot_key slots[TF_MAX_TEXTURES];
};

/* NIR reads it as constant buffer 1. */
struct tf_cpu_launch {
   uint32_t size[2];
   uint64_t is_alone;                  /* No other thread runs atomics meanwhile. */
   void (*pause)(uint32_t is_barrier); /* Lets other strands run. */
   /* A draft with loops calls these: as it works, and before it stores to global memory. */
   void (*spend)(uint32_t work);
   void (*save)(void *address, uint32_t size);
   struct tf_linear_view views[TF_MAX_TEXTURES][TF_VIEW_KINDS];
};

/* Runs the groups from x_begin to x_end of one row. The memories are the thread's own. */
typedef void tf_cpu_entry(const void *inputs, const struct tf_cpu_launch *launch,
                          void *local_memory, void *private_memory, void *saved_values,
                          uint32_t x_begin, uint32_t x_end, uint32_t y, uint32_t z);

/* What a kernel does to global memory. */
enum tf_cpu_atomics {
   TF_CPU_NO_ATOMICS,
   TF_CPU_LOCKED_ATOMICS,
   TF_CPU_UNLOCKABLE_ATOMICS, /* They heed tf_cpu_launch.is_alone, and no group waits for another.
                               */
};

/* Followed by machine code, which runs at any page-aligned address, and then by its symbols. */
struct tf_cpu_code_header {
   uint64_t entry; /* Its offset. */
   uint64_t code_size;
   uint64_t private_size, saved_size; /* For a group. */
   /* If not 0, the entry runs one chunk of one group, whose index it reads from saved_values, and
    * pauses at barriers and waits. saved_size is then the room for those strands. */
   uint64_t strand_count;
   uint64_t work_per_group; /* What a draft does beyond that which it reports. */
   uint32_t atomics;
   uint8_t rivals[TF_MAX_RIVALS]; /* Layouts that may be faster, up to any zero. */
   uint8_t flushes_denormals;
};

/* The symbols are for tools alone. They are a blob: this struct, the functions, and DWARF's
 * sections. A function is its size, its offset, and a name, which is empty for the entry. A section
 * is its size, its name, its bytes, and where each 64-bit offset into the code ends. A zero ends
 * each list. */
struct tf_cpu_sections {
   uint32_t text_offset, text_size, frames_offset, frames_size; /* In the machine code. */
};
