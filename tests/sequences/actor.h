/* One thread's random calls, and the plain arrays that say what its memory objects must hold. Each
 * of its commands waits for the one before, on whichever queue, so the model is sequential. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "fixture.h"

#define REGION_SIZE 4096
/* Of sub-buffers. */
#define ALIGNMENT 128
#define TEXEL_SIZE 4
#define MAX_PENDING 24

struct buffer {
   cl_mem mem;
   uint8_t *model;
   size_t size;
};

struct image {
   cl_mem mem;
   size_t size[3];
   uint8_t model[REGION_SIZE];
};

/* What all actors use together. */
struct stage {
   cl_context context;
   cl_device_id devices[2];
   cl_command_queue queues[2];
   cl_program program; /* NULL if no kernel is to run. */
   cl_mem buffer;      /* Each actor has one region of it. */
   unsigned seed, steps;
};

struct actor {
   const struct stage *stage;
   unsigned index, step, random;
   cl_command_queue queues[6], queue; /* The latter is this step's. */
   cl_kernel mix, paint;

   /* A buffer of its own, its region of the stage's, and a changing sub-buffer of each. */
   struct buffer buffers[4];
   uint8_t models[2][REGION_SIZE];
   struct image images[2];

   cl_event last, next;
   cl_event gate; /* A user event that holds up the commands since, or NULL. */
   atomic_int awaited_callbacks;
   unsigned pending_count;
   struct pending {
      uint8_t bytes[REGION_SIZE], expected[REGION_SIZE];
   } pending[MAX_PENDING];
};

/* Ends the process, with what it takes to repeat the run. */
void require(const struct actor *a, bool condition, const char *what, int detail);
#define EXPECT(a, code, call)                                                                      \
   ({                                                                                              \
      cl_int result = (call);                                                                      \
      require(a, result == (code), #call, result);                                                 \
   })

size_t below(struct actor *a, size_t limit);

/* The last three arguments of a command, and the call that takes its place in the chain. That
 * evaluates to whether the command was accepted. */
#define CHAIN(a) 1, &(a)->last, &(a)->next
#define ENQUEUE(a, code, call) (EXPECT(a, code, call), advance(a, code))
bool advance(struct actor *a, cl_int code);

/* Random bytes that last until the next settle, which checks that they are then as expected. */
struct pending *lend(struct actor *a);

/* Must come before a call that blocks. */
void open_gate(struct actor *a);

/* Waits for all that was enqueued, and checks what was read. */
void settle(struct actor *a);

/* Each makes one call, which is now and then invalid, or a few that belong together. */
typedef void action(struct actor *a);
action write_buffer, read_buffer, fill_buffer, copy_buffer, map_buffer, migrate_buffer, mix_buffer,
   replace_sub_buffer;
action write_box, read_box, fill_image, copy_image, map_image, paint_image;
action hold_up, fail_on_the_side, mark, call_back, misuse;
