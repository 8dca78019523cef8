/* Building, compiling and linking programs. The work is done on the calling thread, with no lock
 * held: a build that is marked as in progress belongs to that thread. */
#include "core/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/program_check.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"

/* The end of one device's build. */
struct outcome {
   bool succeeded;
   struct tf_module *module; /* If NULL, a binary that the application gave is kept. */
   char *log;
};

/* Returns the failure's code if the build failed for a reason that its log gives. */
static cl_int
record_outcome(struct tf_program *program, struct tf_build *build, const char *options,
               struct outcome outcome, cl_int failure)
{
   char *log;
   if (outcome.module && !tf_check_doubtful_kernels(build->device, outcome.module, &log)) {
      ralloc_free(outcome.module);
      free(outcome.log);
      outcome = (struct outcome){.log = log};
   }
   if (tf_debug(TF_DEBUG_LOG) && outcome.log && outcome.log[0])
      fprintf(stderr, "trefoil: build log for %s:\n%s", build->device->target.device, outcome.log);
   char *options_copy = strdup(options);
   cl_int err = CL_SUCCESS;
   if (!options_copy || (!outcome.succeeded && !outcome.log)) {
      err = tf_error(CL_OUT_OF_HOST_MEMORY, "building a program");
   } else if (!outcome.succeeded) {
      tf_debug_log(TF_DEBUG_ERRORS, "the build failed: %.*s", (int)strcspn(outcome.log, "\n"),
                   outcome.log);
      err = failure;
   }

   pthread_mutex_lock(&program->lock);
   build->status = err == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
   SWAP(build->options, options_copy);
   SWAP(build->log, outcome.log);
   if (outcome.module || program->origin != TF_PROGRAM_FROM_BINARY)
      SWAP(build->module, outcome.module);
   program->are_kernels_stale = true;
   pthread_mutex_unlock(&program->lock);

   ralloc_free(outcome.module);
   free(outcome.log);
   free(options_copy);
   return err;
}

static cl_int
check_idle(const struct tf_program *program, const bool *is_chosen)
{
   if (program->attachments)
      return tf_error(CL_INVALID_OPERATION, "kernels are attached to the program");
   for (unsigned i = 0; i < program->build_count; i++) {
      if (is_chosen[i] && program->builds[i].status == CL_BUILD_IN_PROGRESS)
         return tf_error(CL_INVALID_OPERATION, "an earlier build has not ended");
   }
   return CL_SUCCESS;
}

/* Destructors are kernels of the old executables, so those are held while they run. */
static void
destruct_variables(struct tf_program *program, const bool *is_chosen)
{
   pthread_mutex_lock(&program->lock);
   bool is_due = !program->attachments && tf_variables_need_destructing(program);
   pthread_mutex_unlock(&program->lock);
   if (is_due && tf_program_attach(program) == CL_SUCCESS) {
      tf_variables_destruct(program, is_chosen);
      tf_program_detach(program);
   }
}

/* Also copies the SPIR-V, whose constants another thread may go on setting. */
static cl_int
claim_builds(struct tf_program *program, const bool *is_chosen, void *mem_ctx, uint32_t **spirv)
{
   pthread_mutex_lock(&program->lock);
   cl_int err = check_idle(program, is_chosen);
   if (err == CL_SUCCESS && program->spirv &&
       !(*spirv = ralloc_memdup(mem_ctx, program->spirv, program->il_size)))
      err = tf_error(CL_OUT_OF_HOST_MEMORY, "copying the IL");
   if (err == CL_SUCCESS) {
      tf_program_forget_kernels(program);
      for (unsigned i = 0; i < program->build_count; i++) {
         if (!is_chosen[i])
            continue;
         program->builds[i].status = CL_BUILD_IN_PROGRESS;
         tf_variables_finish(&program->builds[i].variables);
      }
   }
   pthread_mutex_unlock(&program->lock);
   return err;
}

static void
warm_up(void *data)
{
   const struct tf_screen *screen = data;
   if (screen->extras->warm_up)
      screen->extras->warm_up(screen->pipe);
}

static struct outcome
build_for_device(const struct tf_program *program, const struct tf_build *build,
                 const struct tf_build_request *request, const struct tf_options *options,
                 const uint32_t *spirv)
{
   const struct tf_target *target = &build->device->target;
   const struct tf_module *binary = build->module;
   struct outcome outcome = {0};
   if (options->error) {
      outcome.log = strdup(options->error);
   } else if (program->origin == TF_PROGRAM_FROM_SOURCE) {
      outcome.module = tf_compile_source(
         target, options, request->type, program->source, request->headers, request->header_count,
         &(struct tf_miss_notice){warm_up, build->device->screen}, &outcome.log);
   } else if (program->origin == TF_PROGRAM_FROM_IL) {
      outcome.module = tf_compile_il(target, options, request->type, spirv,
                                     program->il_size / sizeof(uint32_t), &outcome.log);
   } else if (binary->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
      outcome.module = tf_link(target, options, &binary, 1, &outcome.log);
   } else {
      outcome.succeeded = true;
   }
   outcome.succeeded |= outcome.module != NULL;
   return outcome;
}

static cl_int
failure_code(cl_program_binary_type type, const struct tf_options *options)
{
   if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
      return options->error ? CL_INVALID_BUILD_OPTIONS : CL_BUILD_PROGRAM_FAILURE;
   return options->error ? CL_INVALID_COMPILER_OPTIONS : CL_COMPILE_PROGRAM_FAILURE;
}

cl_int
tf_program_build(struct tf_program *program, const struct tf_build_request *request)
{
   enum tf_options_stage stage = TF_OPTIONS_COMPILE;
   for (unsigned i = 0; i < program->build_count; i++) {
      if (request->is_chosen[i] &&
          program->builds[i].device->target.features[TF_FEATURE_NVIDIA_DIALECT])
         stage = TF_OPTIONS_COMPILE_FOR_NVIDIA;
   }
   struct tf_options *options = tf_options_parse(request->options, stage);
   if (!options)
      return tf_error(CL_OUT_OF_HOST_MEMORY, "parsing the options");
   uint32_t *spirv = NULL;
   destruct_variables(program, request->is_chosen);
   cl_int err = claim_builds(program, request->is_chosen, options, &spirv);
   bool claimed = err == CL_SUCCESS;

   /* A failure on one device does not stop the others. */
   for (unsigned i = 0; claimed && i < program->build_count; i++) {
      if (!request->is_chosen[i])
         continue;
      struct tf_build *build = &program->builds[i];
      struct outcome outcome = build_for_device(program, build, request, options, spirv);
      cl_int result = record_outcome(program, build, request->options, outcome,
                                     failure_code(request->type, options));
      if (err == CL_SUCCESS)
         err = result;
   }
   ralloc_free(options);
   return err;
}

/* Attaches to the input, so that its modules stay, and notes the one for each device of the output
 * at the given stride. */
static cl_int
pin_input(const struct tf_program *output, struct tf_program *input,
          const struct tf_module **modules, unsigned stride)
{
   cl_int err = CL_SUCCESS;
   pthread_mutex_lock(&input->lock);
   for (size_t i = 0; i < output->build_count; i++) {
      const struct tf_build *build = tf_program_find_build(input, output->builds[i].device);
      if (build && build->status == CL_BUILD_IN_PROGRESS)
         err = tf_error(CL_INVALID_OPERATION, "an input is being built");
      else if (build && build->module && build->module->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
         modules[i * stride] = build->module;
   }
   if (err == CL_SUCCESS) {
      input->attachments++;
      tf_program_retain(input);
   }
   pthread_mutex_unlock(&input->lock);
   return err;
}

/* The modules form a row for each device, which must be full or empty. */
static cl_int
check_link_inputs(const struct tf_module **modules, unsigned device_count, unsigned input_count)
{
   bool has_any = false;
   for (size_t device = 0; device < device_count; device++) {
      const struct tf_module **row = modules + device * input_count;
      has_any |= row[0] != NULL;
      for (unsigned i = 1; i < input_count; i++) {
         if (!row[i] != !row[0])
            return tf_error(CL_INVALID_OPERATION, "input %u is not an object or a library",
                            row[i] ? 0 : i);
      }
   }
   return has_any ? CL_SUCCESS
                  : tf_error(CL_INVALID_OPERATION, "the inputs are not objects or libraries");
}

static cl_int
link_for_devices(struct tf_program *program, const char *option_text,
                 const struct tf_options *options, const struct tf_module **modules,
                 unsigned input_count)
{
   cl_int err = CL_SUCCESS;
   for (size_t i = 0; i < program->build_count; i++) {
      const struct tf_module **row = modules + i * input_count;
      if (!row[0])
         continue;
      struct tf_build *build = &program->builds[i];
      struct outcome outcome;
      outcome.module = tf_link(&build->device->target, options, row, input_count, &outcome.log);
      outcome.succeeded = outcome.module != NULL;
      cl_int result = record_outcome(program, build, option_text, outcome, CL_LINK_PROGRAM_FAILURE);
      if (err == CL_SUCCESS)
         err = result;
   }
   return err;
}

cl_int
tf_program_link(struct tf_program *program, const char *option_text,
                struct tf_program *const *inputs, unsigned input_count)
{
   struct tf_options *options = tf_options_parse(option_text, TF_OPTIONS_LINK);
   const struct tf_module **modules =
      calloc((size_t)program->build_count * input_count, sizeof(const struct tf_module *));
   cl_int err = CL_SUCCESS;
   if (!options || !modules)
      err = tf_error(CL_OUT_OF_HOST_MEMORY, "linking a program");
   else if (options->error)
      err = tf_error(CL_INVALID_LINKER_OPTIONS, "%.*s", (int)strcspn(options->error, "\n"),
                     options->error);
   /* The specification leaves no program that could hold a log. */
   if (options && options->error)
      tf_context_report(program->context, options->error);

   unsigned pinned = 0;
   while (err == CL_SUCCESS && pinned < input_count) {
      err = pin_input(program, inputs[pinned], modules + pinned, input_count);
      pinned += err == CL_SUCCESS;
   }
   if (err == CL_SUCCESS)
      err = check_link_inputs(modules, program->build_count, input_count);
   if (err == CL_SUCCESS)
      err = link_for_devices(program, option_text, options, modules, input_count);

   while (pinned)
      tf_program_detach(inputs[--pinned]);
   free((void *)modules);
   ralloc_free(options);
   return err;
}
