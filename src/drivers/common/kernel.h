/* A kernel in one of our drivers: its NIR, and the variants that have been compiled from it.
 *
 * A launch first gets a variant for its shape; if it is short, a draft will do until optimised code
 * is ready. That may be brisk, which spares the compiler what gains least. If it turns hot, the
 * best code is compiled in the background and takes over, with any arguments built in that keep
 * their values. */
#pragma once

#include <stdatomic.h>

#include "compile_server/protocol.h"
#include "drivers/common/variant_key.h"
#include "gallium_glue/driver.h"

/* Leaves only the operations that the translator knows. */
extern const nir_shader_compiler_options tf_driver_nir_options;

struct tf_code_loader {
   enum tf_request request;
   /* Makes the driver's code runnable; NULL on failure, perhaps with a log from malloc. May run on
    * any thread. */
   void *(*load)(struct pipe_screen *screen, const char *kernel, const void *code, size_t size,
                 char **log);
   void (*unload)(struct pipe_screen *screen, void *loaded);
};

struct tf_driver_kernel;

struct tf_driver_variant {
   void *loaded;
   bool is_draft; /* Quick to compile, and slow to run. */
   bool is_brisk;
   _Atomic uint64_t run_ns;
   /* For the driver's own estimates. */
   _Atomic float ns_per_group;
   _Atomic uint64_t work;
};

struct tf_driver_kernel *tf_driver_kernel_create(struct pipe_screen *screen,
                                                 const struct tf_code_loader *loader,
                                                 const struct tf_kernel_source *source);
void tf_driver_kernel_destroy(struct tf_driver_kernel *kernel);
const struct tf_kernel_ir *tf_driver_kernel_ir(const struct tf_driver_kernel *kernel);
/* For the driver's own use. It starts at zero. */
_Atomic uint64_t *tf_driver_kernel_tally(struct tf_driver_kernel *kernel);

struct tf_variant_query {
   const struct tf_launch_hints *hints;
   const void *inputs;
   const void *driver_key; /* Whatever else the code depends on, with its padding zeroed. */
   size_t driver_key_size; /* The same for all launches of a kernel. */
   bool takes_draft, takes_brisk;
};

/* Compiles if need be. On failure it returns NULL, with a log from malloc, or none if memory ran
 * out. The variant stays loaded until it is released, with the time for which it ran. */
struct tf_driver_variant *tf_driver_variant_acquire(struct tf_driver_kernel *kernel,
                                                    const struct tf_variant_query *query,
                                                    char **log);
void tf_driver_variant_retain(struct tf_driver_variant *variant);
void tf_driver_variant_release(struct tf_driver_variant *variant, uint64_t run_ns);

/* Starts to compile, in the background, for a launch that will come. The query needs no inputs. */
void tf_driver_variant_order_ahead(struct tf_driver_kernel *kernel,
                                   const struct tf_variant_query *query);

enum tf_draft_fate {
   /* The next launch waits, so that a program which times its kernel never times a draft. */
   TF_DRAFT_RETIRES,
   /* No launch waits, either for the new code or for the draft to be unloaded. */
   TF_DRAFT_SERVES_ON,
};

/* Starts to compile what will replace a draft that the query has acquired; once for each draft. */
void tf_driver_variant_improve(struct tf_driver_kernel *kernel, struct tf_driver_variant *draft,
                               const struct tf_variant_query *query, enum tf_draft_fate fate);

/* The same variant with the query's driver key, which lives as long as the variant does. The first
 * call for an index starts to compile it in the background; until that has succeeded, NULL. */
struct tf_driver_variant *tf_driver_variant_rival(struct tf_driver_kernel *kernel,
                                                  struct tf_driver_variant *variant, unsigned index,
                                                  const struct tf_variant_query *query);

/* Whether the kernel compiles with that driver's key, for the query's hints or, without any, for
 * some launch. If not, sets the log as above. The query needs no inputs. */
bool tf_driver_kernel_check(struct pipe_screen *screen, const struct tf_code_loader *loader,
                            const struct tf_kernel_source *source,
                            const struct tf_variant_query *query, char **log);

/* Gives the slots that a kernel uses some format, and the samplers of the trial, if there is one.
 */
void tf_driver_guess_slots(const struct tf_kernel_ir *ir, const struct tf_trial *trial,
                           struct tf_image_slot_key *slots);
