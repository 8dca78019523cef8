/* CUDA has no call that fills an array, so a kernel does it, with a thread for each texel. */
#include <stdio.h>
#include <stdlib.h>

#include "drivers/nvidia/nvidia.h"
#include "util/format/u_format.h"

#define BLOCK_WIDTH 64
#define BLOCK_HEIGHT 4

struct parameters {
   uint64_t surface;
   uint32_t texel[4], origin[3], end[2];
};

static const char source[] =
   ".version 8.1\n.target sm_70\n.address_size 64\n"
   ".entry " TF_NV_ENTRY_NAME "(.param .align 8 .b8 p[%zu]) {\n"
   ".reg .b64 surface;\n.reg .b32 t<4>, x, y, z, start, block, size;\n"
   ".reg .b16 h;\n.reg .pred outside;\n"
   "ld.param.u64 surface, [p];\n"
   "ld.param.v2.u32 {t0, t1}, [p+8];\nld.param.v2.u32 {t2, t3}, [p+16];\ncvt.u16.u32 h, t0;\n"
   "ld.param.u32 start, [p+24];\nmov.u32 x, %%tid.x;\nmov.u32 block, %%ctaid.x;\n"
   "mad.lo.u32 x, block, %u, x;\nadd.u32 x, x, start;\n"
   "ld.param.u32 start, [p+28];\nmov.u32 y, %%tid.y;\nmov.u32 block, %%ctaid.y;\n"
   "mad.lo.u32 y, block, %u, y;\nadd.u32 y, y, start;\n"
   "ld.param.u32 start, [p+32];\nmov.u32 z, %%ctaid.z;\nadd.u32 z, z, start;\n"
   "ld.param.u32 size, [p+36];\nsetp.ge.u32 outside, x, size;\n"
   "ld.param.u32 size, [p+40];\nsetp.ge.or.u32 outside, y, size, outside;\n"
   "shl.b32 x, x, %u;\n"
   "@!outside sust.b.%s.%s.zero [surface, {%s}], {%s};\n"
   "}\n";

static struct tf_nv_code *
load_kernel(struct tf_nv_screen *screen, unsigned geometry, unsigned size_log2)
{
   static const char *const geometries[][2] = {
      {"2d", "x, y"}, {"a2d", "z, x, y, y"}, {"3d", "x, y, z, z"}};
   static const char *const texels[][2] = {
      {"b8", "h"}, {"b16", "h"}, {"b32", "t0"}, {"v2.b32", "t0, t1"}, {"v4.b32", "t0, t1, t2, t3"}};
   struct {
      struct tf_nv_code_header header;
      char ptx[sizeof(source) + 64];
   } code = {0};
   snprintf(code.ptx, sizeof(code.ptx), source, sizeof(struct parameters), BLOCK_WIDTH,
            BLOCK_HEIGHT, size_log2, geometries[geometry][0], texels[size_log2][0],
            geometries[geometry][1], texels[size_log2][1]);
   char *log = NULL;
   struct tf_nv_code *loaded = tf_nv_loader.load(&screen->base, "fill", &code, sizeof(code), &log);
   free(log);
   return loaded;
}

static struct tf_nv_code *
find_kernel(struct tf_nv_screen *screen, enum pipe_texture_target target, unsigned size_log2)
{
   unsigned geometry = target == PIPE_TEXTURE_3D ? 2 : tf_nv_is_layered(target);
   _Atomic(struct tf_nv_code *) *kept = &screen->fill_kernels[geometry][size_log2];
   if (!*kept) {
      struct tf_nv_code *none = NULL, *code = load_kernel(screen, geometry, size_log2);
      if (code && !atomic_compare_exchange_strong(kept, &none, code))
         tf_nv_loader.unload(&screen->base, code);
   }
   return *kept;
}

cu_result
tf_nv_fill_texture(struct tf_nv_stream *stream, const struct tf_place *to, const void *texel,
                   const size_t extent[3])
{
   struct pipe_resource *texture = to->memory.resource;
   unsigned size = util_format_get_blocksize(texture->format), width = extent[0] / size;
   struct tf_nv_code *code = find_kernel(stream->screen, texture->target, util_logbase2(size));
   if (!code)
      return CU_OUT_OF_MEMORY;
   struct parameters parameters = {.origin = {to->texel[0], to->texel[1], to->texel[2]},
                                   .end = {to->texel[0] + width, to->texel[1] + extent[1]}};
   memcpy(parameters.texel, texel, size);
   TF_CUDA_TRY(tf_nv_find_object(tf_nv_resource(texture), TF_NV_NO_SAMPLER, &parameters.surface));
   TF_CUDA_TRY(tf_nv_stream_prepare(stream));
   return tf_cuda.LaunchKernel(code->function, DIV_ROUND_UP(width, BLOCK_WIDTH),
                               DIV_ROUND_UP(extent[1], BLOCK_HEIGHT), extent[2], BLOCK_WIDTH,
                               BLOCK_HEIGHT, 1, 0, stream->handle, (void *[]){&parameters}, NULL);
}
