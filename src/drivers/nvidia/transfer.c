/* Copies and fills. The GPU reaches only pinned memory, so the host's bytes pass through a ring in
 * pieces: while the GPU moves one, all cores copy the next. A write never waits for its last piece.
 */
#include "drivers/nvidia/nvidia.h"
#include "util/format/u_format.h"
#include "util/tf_host_memory.h"

#define SMALL_SEGMENT ((size_t)256 << 10)
#define LARGE_SEGMENT ((size_t)4 << 20)
/* A fill that CUDA has no call for sends at most so much, and doubles it on the GPU. */
#define FILL_SEED ((size_t)64 << 10)
/* Fewer bytes are not worth pinning a mirrored buffer for. */
#define MIN_DIRECT_COPY ((size_t)32 << 10)

/* A part of a box, in bytes, rows and slices. */
struct piece {
   size_t at[3], extent[3];
};

struct staging {
   struct tf_nv_stream *stream;
   struct tf_nv_ring *ring;
   size_t segment_size, piece_size;
};

static bool
is_texture(const struct tf_place *place)
{
   return place->memory.resource && place->memory.resource->target != PIPE_BUFFER;
}

static size_t
volume(const size_t extent[3])
{
   return extent[0] * extent[1] * extent[2];
}

static bool
is_packed(const struct tf_place *place, const size_t extent[3])
{
   return !is_texture(place) && tf_place_span(place, extent) == volume(extent);
}

static struct tf_place
moved(struct tf_place place, const size_t by[3])
{
   place.offset += by[0] + by[1] * place.row_pitch + by[2] * place.slice_pitch;
   if (is_texture(&place))
      place.texel[0] += by[0] / util_format_get_blocksize(place.memory.resource->format);
   place.texel[1] += by[1];
   place.texel[2] += by[2];
   return place;
}

static struct tf_host_box
host_box(struct tf_place place)
{
   return (struct tf_host_box){place.memory.host + place.offset, place.row_pitch,
                               place.slice_pitch};
}

static cu_address
address_of(const struct tf_place *place)
{
   return (place->memory.host ? (uintptr_t)place->memory.host
                              : tf_nv_resource(place->memory.resource)->address) +
          place->offset;
}

static struct cu_copy_side
side_of(const struct tf_place *place, const size_t extent[3])
{
   if (is_texture(place)) {
      size_t texel_size = util_format_get_blocksize(place->memory.resource->format);
      return (struct cu_copy_side){place->texel[0] * texel_size, place->texel[1], place->texel[2],
                                   .type = CU_COPY_ARRAY,
                                   .array = tf_nv_resource(place->memory.resource)->array};
   }
   size_t pitch = extent[1] > 1 ? place->row_pitch : extent[2] > 1 ? place->slice_pitch : extent[0];
   return (struct cu_copy_side){.type = CU_COPY_ADDRESS,
                                .address = address_of(place),
                                .pitch = pitch,
                                .height = extent[2] > 1 ? place->slice_pitch / pitch : extent[1]};
}

/* Steps to the next piece of at most `limit` bytes, from one that is all zeros at first. */
static bool
next_piece(struct piece *piece, const size_t extent[3], size_t limit)
{
   piece->at[0] += piece->extent[0];
   for (unsigned i = 0; i < 2 && piece->at[i] == extent[i]; i++) {
      piece->at[i] = 0;
      piece->at[i + 1] += piece->extent[i + 1];
   }
   for (unsigned i = 0; i < 3; i++) {
      piece->extent[i] = MIN2(extent[i] - piece->at[i], MAX2(limit, 1));
      limit /= extent[i];
   }
   return piece->at[2] < extent[2];
}

/* Any host memory must be pinned. */
static cu_result
copy_on_gpu(struct tf_nv_stream *stream, const struct tf_place *to, const struct tf_place *from,
            const size_t extent[3])
{
   TF_CUDA_TRY(tf_nv_stream_prepare(stream));
   if (is_packed(to, extent) && is_packed(from, extent))
      return tf_cuda.MemcpyAsync(address_of(to), address_of(from), volume(extent), stream->handle);
   const struct cu_copy copy = {
      side_of(from, extent), side_of(to, extent), {extent[0], extent[1], extent[2]}};
   if (MAX2(copy.from.pitch, copy.to.pitch) <= stream->screen->max_pitch)
      return tf_cuda.Memcpy3DAsync(&copy, stream->handle);
   for (struct piece row = {0}; next_piece(&row, extent, extent[0]);) {
      struct tf_place target = moved(*to, row.at), source = moved(*from, row.at);
      TF_CUDA_TRY(
         tf_cuda.MemcpyAsync(address_of(&target), address_of(&source), extent[0], stream->handle));
   }
   return CU_SUCCESS;
}

/* CUDA mixes up the layers of a copy within one array, so that goes through a buffer. */
static cu_result
copy_within_gpu(struct tf_nv_stream *stream, const struct tf_place *to, const struct tf_place *from,
                const size_t extent[3])
{
   if (!is_texture(to) || to->memory.resource != from->memory.resource)
      return copy_on_gpu(stream, to, from, extent);
   struct tf_nv_resource buffer = {{.target = PIPE_BUFFER}};
   const struct tf_place between = {
      {.resource = &buffer.base}, 0, extent[0], extent[0] * extent[1]};
   TF_CUDA_TRY(tf_cuda.MemAllocFromPoolAsync(&buffer.address, volume(extent), stream->screen->pool,
                                             stream->handle));
   cu_result result = copy_on_gpu(stream, &between, from, extent);
   if (result == CU_SUCCESS)
      result = copy_on_gpu(stream, to, &between, extent);
   tf_cuda.MemFreeAsync(buffer.address, stream->handle);
   return result;
}

static cu_result
allocate_ring(struct tf_nv_screen *screen, bool is_large, void **memory)
{
   screen->has_rings[is_large] = true;
   return tf_cuda.MemHostAlloc(memory, (is_large ? LARGE_SEGMENT : SMALL_SEGMENT) * TF_NV_SEGMENTS,
                               CU_HOST_MEMORY_MAPPED);
}

cu_result
tf_nv_stock_rings(struct tf_nv_screen *screen)
{
   for (unsigned is_large = 0; is_large < 2; is_large++) {
      void *memory = NULL;
      if (!screen->has_rings[is_large])
         TF_CUDA_TRY(allocate_ring(screen, is_large, &memory));
      screen->spare_rings[is_large] = memory;
   }
   return CU_SUCCESS;
}

static cu_result
begin_staging(struct tf_nv_stream *stream, const size_t extent[3], struct staging *staging)
{
   bool is_small = volume(extent) <= SMALL_SEGMENT;
   *staging = (struct staging){stream, is_small ? &stream->small_ring : &stream->large_ring,
                               is_small ? SMALL_SEGMENT : LARGE_SEGMENT};
   staging->piece_size = CLAMP(util_next_power_of_two64(volume(extent)) / TF_NV_SEGMENTS,
                               SMALL_SEGMENT, LARGE_SEGMENT);
   void *memory = staging->ring->memory;
   if (!memory && !(memory = atomic_exchange(&stream->screen->spare_rings[!is_small], NULL)))
      TF_CUDA_TRY(allocate_ring(stream->screen, !is_small, &memory));
   staging->ring->memory = memory;
   return CU_SUCCESS;
}

/* Finds room for a piece. It stays untouched while TF_NV_SEGMENTS - 1 more are given room. */
static cu_result
make_room(const struct staging *staging, const size_t extent[3], struct tf_place *room)
{
   struct tf_nv_ring *ring = staging->ring;
   if (ring->used + volume(extent) > staging->segment_size) {
      unsigned next = (ring->segment + 1) % TF_NV_SEGMENTS;
      TF_CUDA_TRY(tf_nv_stream_mark(staging->stream, &ring->marks[ring->segment]));
      TF_CUDA_TRY(tf_nv_stream_wait(staging->stream, ring->marks[next]));
      ring->segment = next;
      ring->used = 0;
   }
   *room = (struct tf_place){{ring->memory},
                             ring->segment * staging->segment_size + ring->used,
                             extent[0],
                             extent[0] * extent[1]};
   ring->used += align64(volume(extent), TF_HOST_ALIGNMENT);
   return CU_SUCCESS;
}

/* With a pattern's size, the source is that pattern. */
static cu_result
upload(struct tf_nv_stream *stream, const struct tf_place *to, const struct tf_place *from,
       size_t pattern_size, const size_t extent[3])
{
   struct staging staging;
   TF_CUDA_TRY(begin_staging(stream, extent, &staging));
   for (struct piece piece = {0}; next_piece(&piece, extent, staging.piece_size);) {
      struct tf_place room, target = moved(*to, piece.at);
      TF_CUDA_TRY(make_room(&staging, piece.extent, &room));
      if (pattern_size)
         tf_host_fill(host_box(room), from->memory.host, pattern_size, piece.extent);
      else
         tf_host_copy(host_box(room), host_box(moved(*from, piece.at)), piece.extent);
      TF_CUDA_TRY(copy_on_gpu(stream, &target, &room, piece.extent));
   }
   return CU_SUCCESS;
}

static cu_result
download(struct tf_nv_stream *stream, const struct tf_place *to, const struct tf_place *from,
         const size_t extent[3])
{
   struct staging staging;
   TF_CUDA_TRY(begin_staging(stream, extent, &staging));
   struct fetch {
      struct piece piece;
      struct tf_place room;
      uint64_t mark;
   } fetches[TF_NV_SEGMENTS];
   struct piece piece = {0};
   bool has_more = next_piece(&piece, extent, staging.piece_size);
   for (size_t started = 0, ended = 0; has_more || ended < started;) {
      if (has_more && started - ended < TF_NV_SEGMENTS - 1) {
         struct fetch *fetch = &fetches[started++ % TF_NV_SEGMENTS];
         struct tf_place source = moved(*from, piece.at);
         fetch->piece = piece;
         TF_CUDA_TRY(make_room(&staging, piece.extent, &fetch->room));
         TF_CUDA_TRY(copy_on_gpu(stream, &fetch->room, &source, piece.extent));
         TF_CUDA_TRY(tf_nv_stream_mark(stream, &fetch->mark));
         has_more = next_piece(&piece, extent, staging.piece_size);
      } else {
         const struct fetch *fetch = &fetches[ended++ % TF_NV_SEGMENTS];
         TF_CUDA_TRY(tf_nv_stream_wait(stream, fetch->mark));
         tf_host_copy(host_box(moved(*to, fetch->piece.at)), host_box(fetch->room),
                      fetch->piece.extent);
      }
   }
   return CU_SUCCESS;
}

/* If a copy is between a buffer and the host's side of it, finds that side as pinned memory. */
static bool
find_pinned(const struct tf_place *host, const struct tf_place *gpu, const size_t extent[3],
            struct tf_place *pinned)
{
   if (extent[0] < MIN_DIRECT_COPY || extent[0] != volume(extent) || is_texture(gpu))
      return false;
   const struct tf_nv_resource *buffer = tf_nv_resource(gpu->memory.resource);
   bool is_mirror = address_of(host) == address_of(gpu);
   *pinned =
      (struct tf_place){{is_mirror ? tf_nv_pin_mirror(buffer) : buffer->pinned_copy}, gpu->offset};
   return pinned->memory.host && (is_mirror || address_of(pinned) == address_of(host));
}

static cu_result
copy_from_host(struct tf_nv_stream *stream, const struct tf_place *to, const struct tf_place *from,
               const size_t extent[3])
{
   struct tf_place pinned;
   if (!find_pinned(from, to, extent, &pinned))
      return upload(stream, to, from, 0, extent);
   TF_CUDA_TRY(copy_on_gpu(stream, to, &pinned, extent));
   /* The application may not touch a mirror again before its next map, so that need not wait. */
   return tf_nv_resource(to->memory.resource)->arena ? CU_SUCCESS : tf_nv_stream_drain(stream);
}

static cu_result
copy_to_host(struct tf_nv_stream *stream, const struct tf_place *to, const struct tf_place *from,
             const size_t extent[3])
{
   struct tf_place pinned;
   if (!find_pinned(to, from, extent, &pinned))
      return download(stream, to, from, extent);
   TF_CUDA_TRY(copy_on_gpu(stream, &pinned, from, extent));
   return tf_nv_stream_drain(stream);
}

bool
tf_nv_copy(struct pipe_context *context, const struct tf_place *to, const struct tf_place *from,
           const size_t extent[3])
{
   struct tf_nv_stream *stream = tf_nv_context(context)->stream;
   if (!tf_nv_enter(stream->screen))
      return false;
   const size_t run[3] = {volume(extent), 1, 1};
   if (is_packed(to, extent) && is_packed(from, extent))
      extent = run;
   cu_result result = from->memory.host ? copy_from_host(stream, to, from, extent)
                      : to->memory.host ? copy_to_host(stream, to, from, extent)
                                        : copy_within_gpu(stream, to, from, extent);
   return tf_nv_leave(result);
}

static cu_result
fill_by_doubling(struct tf_nv_stream *stream, const struct tf_place *to, const uint8_t *pattern,
                 size_t period, const size_t extent[3])
{
   struct piece done = {0};
   next_piece(&done, extent, FILL_SEED);
   TF_CUDA_TRY(upload(stream, to, &(struct tf_place){{(uint8_t *)pattern}}, period, done.extent));
   for (unsigned i = 0; i < 3; i++) {
      while (done.extent[i] < extent[i]) {
         struct piece more = done;
         more.at[i] = done.extent[i];
         more.extent[i] = MIN2(done.extent[i], extent[i] - done.extent[i]);
         struct tf_place target = moved(*to, more.at);
         TF_CUDA_TRY(copy_on_gpu(stream, &target, to, more.extent));
         done.extent[i] += more.extent[i];
      }
   }
   return CU_SUCCESS;
}

static cu_result
fill_run(struct tf_nv_stream *stream, const struct tf_place *to, const uint8_t *pattern,
         size_t period, size_t size)
{
   while (period > sizeof(uint32_t) && memcmp(pattern, pattern + period / 2, period / 2) == 0)
      period /= 2;
   if (period > sizeof(uint32_t))
      return fill_by_doubling(stream, to, pattern, period, (size_t[]){size, 1, 1});
   cu_address start = address_of(to);
   uint32_t word = 0;
   memcpy(&word, pattern, period);
   TF_CUDA_TRY(tf_nv_stream_prepare(stream));
   return period == 1   ? tf_cuda.MemsetD8Async(start, word, size, stream->handle)
          : period == 2 ? tf_cuda.MemsetD16Async(start, word, size / period, stream->handle)
                        : tf_cuda.MemsetD32Async(start, word, size / period, stream->handle);
}

bool
tf_nv_fill(struct pipe_context *context, const struct tf_place *to, const void *pattern,
           size_t pattern_size, const size_t extent[3])
{
   struct tf_nv_stream *stream = tf_nv_context(context)->stream;
   if (!tf_nv_enter(stream->screen))
      return false;
   cu_result result = is_packed(to, extent)
                         ? fill_run(stream, to, pattern, pattern_size, volume(extent))
                      : is_texture(to) && volume(extent) > FILL_SEED
                         ? tf_nv_fill_texture(stream, to, pattern, extent)
                         : fill_by_doubling(stream, to, pattern, pattern_size, extent);
   return tf_nv_leave(result);
}
