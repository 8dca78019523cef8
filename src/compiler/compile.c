#include "compiler/compile.h"

#include <stdio.h>
#include <string.h>

#include "compiler/cache.h"
#include "compiler/dependency.h"
#include "compiler/job.h"
#include "compiler/program_limits.h"
#include "util/ralloc.h"
#include "util/tf_debug.h"
#include "util/tf_trace.h"

static void
begin_request(struct blob *request, const struct tf_target *target,
              const struct tf_options *options, cl_program_binary_type type)
{
   struct tf_job job;
   memset(&job, 0, sizeof(job)); /* The padding is hashed too. */
   job.type = type;
   job.codegen_flags = options->codegen_flags;
   job.switches = options->switches;
   job.max_parameter_size = target->max_parameter_size;
   job.subgroup_sizes = target->subgroup_sizes;
   job.validates = !tf_debug(TF_DEBUG_NO_VALIDATE);
   memcpy(job.features, target->features, sizeof(job.features));
   blob_init(request);
   blob_write_bytes(request, &job, sizeof(job));
}

/* Takes the reply, and a reader that is past its dependencies. */
static struct tf_module *
open_reply(struct tf_reply *reply, struct blob_reader *reader, const blake3_hash key_to_store,
           char **log)
{
   if (blob_read_uint32(reader) && key_to_store)
      tf_cache_store_reply(key_to_store, reply);
   struct tf_module *module = NULL;
   *log = NULL;
   if (!reader->overrun &&
       tf_module_read(reader->current, reader->end - reader->current, &module) == CL_SUCCESS)
      SWAP(*log, reply->log);
   tf_reply_finish(reply);
   return module;
}

static struct tf_module *
load_cached(const blake3_hash key, char **log)
{
   /* Only the server can print SPIR-V. */
   struct tf_reply reply;
   if (tf_debug(TF_DEBUG_SPIRV) || !tf_cache_load_reply(key, &reply))
      return NULL;
   struct blob_reader reader;
   blob_reader_init(&reader, reply.data, reply.size);
   if (tf_dependencies_are_current(&reader))
      return open_reply(&reply, &reader, NULL, log);
   tf_reply_finish(&reply);
   return NULL;
}

static struct tf_module *
ask_server(const blake3_hash key, enum tf_request type, const struct blob *request, char **log)
{
   struct tf_reply reply;
   if (!tf_server_call(type, request, &reply)) {
      SWAP(*log, reply.log);
      tf_reply_finish(&reply);
      return NULL;
   }
   struct blob_reader reader;
   blob_reader_init(&reader, reply.data, reply.size);
   tf_dependencies_skip(&reader);
   return open_reply(&reply, &reader, key, log);
}

static struct tf_module *
finish_request(enum tf_request type, struct blob *request, const struct tf_miss_notice *notice,
               char **log)
{
   struct tf_module *module = NULL;
   *log = NULL;
   int64_t start = tf_trace_now();
   if (request->size > TF_MAX_PROGRAM_SIZE) {
      if (asprintf(log, "error: the program takes more than the limit of %u MiB\n",
                   TF_MAX_PROGRAM_MIB) < 0)
         *log = NULL;
   } else if (!request->out_of_memory) {
      blake3_hash key;
      struct mesa_blake3 hasher;
      _mesa_blake3_init(&hasher);
      _mesa_blake3_update(&hasher, &type, sizeof(type));
      _mesa_blake3_update(&hasher, request->data, request->size);
      _mesa_blake3_final(&hasher, key);
      module = load_cached(key, log);
      if (!module && notice)
         notice->notify(notice->data);
      if (!module)
         module = ask_server(key, type, request, log);
   }
   blob_finish(request);
   tf_trace_build(start,
                  type == TF_REQUEST_LINK         ? "link"
                  : type == TF_REQUEST_COMPILE_IL ? "check SPIR-V"
                                                  : "compile source",
                  NULL);
   return module;
}

static bool
can_round_as_asked(const struct tf_target *target, const struct tf_options *options, char **log)
{
   if (!(options->codegen_flags & TF_CODEGEN_EXACT_DIVIDE_SQRT) ||
       (target->single_fp_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
      return true;
   *log = strdup("error: the device does not support -cl-fp32-correctly-rounded-divide-sqrt\n");
   return false;
}

static void
dump_source(const char *source, const struct tf_header *headers, unsigned header_count)
{
   flockfile(stderr);
   fprintf(stderr, "trefoil: source:\n%s\n", source);
   for (unsigned i = 0; i < header_count; i++)
      fprintf(stderr, "trefoil: header %s:\n%s\n", headers[i].name, headers[i].text);
   funlockfile(stderr);
}

struct tf_module *
tf_compile_source(const struct tf_target *target, const struct tf_options *options,
                  cl_program_binary_type type, const char *source, const struct tf_header *headers,
                  unsigned header_count, const struct tf_miss_notice *notice, char **log)
{
   if (tf_debug(TF_DEBUG_INPUT))
      dump_source(source, headers, header_count);
   if (!can_round_as_asked(target, options, log))
      return NULL;
   const char *lack = tf_language_find_lack(options->language, target->features);
   if (lack) {
      if (asprintf(log, "error: -cl-std=%s needs %s, which the device lacks\n",
                   options->language->name, lack) < 0)
         *log = NULL;
      return NULL;
   }

   struct blob request;
   begin_request(&request, target, options, type);
   blob_write_string(&request, options->language->name);
   blob_write_uint32(&request, options->clang_argument_count);
   for (unsigned i = 0; i < options->clang_argument_count; i++)
      blob_write_string(&request, options->clang_arguments[i]);
   blob_write_string(&request, source);
   blob_write_uint32(&request, header_count);
   for (unsigned i = 0; i < header_count; i++) {
      blob_write_string(&request, headers[i].name);
      blob_write_string(&request, headers[i].text);
   }
   return finish_request(TF_REQUEST_COMPILE_SOURCE, &request, notice, log);
}

struct tf_module *
tf_compile_il(const struct tf_target *target, const struct tf_options *options,
              cl_program_binary_type type, const uint32_t *words, size_t word_count, char **log)
{
   if (!can_round_as_asked(target, options, log))
      return NULL;
   struct blob request;
   begin_request(&request, target, options, type);
   blob_write_uint64(&request, word_count);
   blob_write_bytes(&request, words, word_count * sizeof(*words));
   return finish_request(TF_REQUEST_COMPILE_IL, &request, NULL, log);
}

struct tf_module *
tf_link(const struct tf_target *target, const struct tf_options *options,
        const struct tf_module *const *inputs, unsigned input_count, char **log)
{
   struct blob request;
   begin_request(&request, target, options,
                 options->switches & TF_OPTION_CREATE_LIBRARY ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                              : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
   blob_write_uint32(&request, input_count);
   for (unsigned i = 0; i < input_count && !request.out_of_memory; i++) {
      intptr_t size_offset = blob_reserve_uint32(&request);
      size_t start = request.size;
      tf_module_write(&request, inputs[i], true);
      if (!request.out_of_memory)
         blob_overwrite_uint32(&request, size_offset, request.size - start);
   }
   return finish_request(TF_REQUEST_LINK, &request, NULL, log);
}
