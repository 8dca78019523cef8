/* The actions on images, and on boxes of buffers. */
#include <string.h>

#include "actor.h"

struct box {
   struct image *image;
   size_t origin[3], size[3];
   cl_int code;
};

/* Where a box lies in some bytes. */
struct place {
   uint8_t *start;
   size_t row_pitch, slice_pitch;
};

static struct box
choose_box(struct actor *a, unsigned image)
{
   struct box box = {&a->images[image]};
   for (unsigned i = 0; i < 3; i++) {
      bool is_whole = below(a, 3) == 0;
      box.origin[i] = is_whole ? 0 : below(a, box.image->size[i]);
      box.size[i] = box.image->size[i] - box.origin[i];
      box.size[i] -= is_whole ? 0 : below(a, box.size[i]);
   }
   if (below(a, 16) == 0) {
      unsigned side = below(a, 3);
      box.origin[side] = box.image->size[side] - box.size[side] + 1;
      box.code = CL_INVALID_VALUE;
   }
   return box;
}

/* As if the bytes were laid out like the box's image. */
static struct place
place_in(uint8_t *bytes, const struct box *box)
{
   size_t row = box->image->size[0] * TEXEL_SIZE, slice = row * box->image->size[1];
   const size_t *at = box->origin;
   return (struct place){bytes + at[0] * TEXEL_SIZE + at[1] * row + at[2] * slice, row, slice};
}

static struct place
model_of(const struct box *box)
{
   return place_in(box->image->model, box);
}

static struct place
packed(uint8_t *bytes, const struct box *box)
{
   return (struct place){bytes, box->size[0] * TEXEL_SIZE,
                         box->size[0] * TEXEL_SIZE * box->size[1]};
}

static uint8_t *
row_of(struct place place, const struct box *box, size_t row)
{
   return place.start + row % box->size[1] * place.row_pitch +
          row / box->size[1] * place.slice_pitch;
}

static void
copy_box(struct place to, struct place from, const struct box *box)
{
   for (size_t row = 0; row < box->size[1] * box->size[2]; row++)
      memcpy(row_of(to, box, row), row_of(from, box, row), box->size[0] * TEXEL_SIZE);
}

/* With an image, or with a buffer that is taken to be laid out like it. */
static void
exchange(struct actor *a, bool reads)
{
   struct box box = choose_box(a, below(a, 2));
   struct pending *host = lend(a);
   struct place inside = model_of(&box);
   cl_int err;
   if (box.code || below(a, 3)) {
      cl_mem image = box.image->mem;
      err = reads ? clEnqueueReadImage(a->queue, image, CL_FALSE, box.origin, box.size, 0, 0,
                                       host->bytes, CHAIN(a))
                  : clEnqueueWriteImage(a->queue, image, CL_FALSE, box.origin, box.size, 0, 0,
                                        host->bytes, CHAIN(a));
   } else {
      const struct buffer *buffer = &a->buffers[below(a, 2)];
      const size_t origin[] = {box.origin[0] * TEXEL_SIZE, box.origin[1], box.origin[2]};
      const size_t extent[] = {box.size[0] * TEXEL_SIZE, box.size[1], box.size[2]}, zeros[3] = {0};
      inside = place_in(buffer->model, &box);
      err = (reads ? clEnqueueReadBufferRect
                   : (__typeof__(&clEnqueueReadBufferRect))clEnqueueWriteBufferRect)(
         a->queue, buffer->mem, CL_FALSE, origin, zeros, extent, inside.row_pitch,
         inside.slice_pitch, 0, 0, host->bytes, CHAIN(a));
   }
   struct place outside = packed(host->expected, &box);
   if (ENQUEUE(a, box.code, err))
      copy_box(reads ? outside : inside, reads ? inside : outside, &box);
}

void
write_box(struct actor *a)
{
   exchange(a, false);
}

void
read_box(struct actor *a)
{
   exchange(a, true);
}

static void
paint_model(const struct box *box, const cl_uint colour[TEXEL_SIZE])
{
   uint8_t row[REGION_SIZE];
   for (size_t i = 0; i < box->size[0] * TEXEL_SIZE; i++)
      row[i] = colour[i % TEXEL_SIZE];
   copy_box(model_of(box), (struct place){row}, box);
}

void
fill_image(struct actor *a)
{
   struct box box = choose_box(a, below(a, 2));
   const cl_uint colour[] = {below(a, 256), below(a, 256), 1, 2};
   if (ENQUEUE(
          a, box.code,
          clEnqueueFillImage(a->queue, box.image->mem, colour, box.origin, box.size, CHAIN(a))))
      paint_model(&box, colour);
}

void
paint_image(struct actor *a)
{
   struct box box = choose_box(a, 0);
   const cl_uint colour[] = {3, below(a, 256), below(a, 256), 4};
   if (!a->paint || box.code)
      return;
   EXPECT(a, CL_SUCCESS, clSetKernelArg(a->paint, 0, sizeof(cl_mem), &box.image->mem));
   EXPECT(a, CL_SUCCESS, clSetKernelArg(a->paint, 1, sizeof(colour), colour));
   ENQUEUE(a, CL_SUCCESS,
           clEnqueueNDRangeKernel(a->queue, a->paint, 2, box.origin, box.size, (size_t[]){1, 1},
                                  CHAIN(a)));
   paint_model(&box, colour);
}

/* To or from a buffer, or from a slice of the second image to the first. */
void
copy_image(struct actor *a)
{
   struct box box = choose_box(a, below(a, 2));
   const struct buffer *buffer = &a->buffers[below(a, TF_COUNT(a->buffers))];
   size_t offset = below(a, ALIGNMENT);
   bool fits = offset + box.size[0] * box.size[1] * box.size[2] * TEXEL_SIZE <= buffer->size;
   cl_int code = fits ? box.code : CL_INVALID_VALUE;
   struct place run = packed(buffer->model + offset, &box);
   cl_mem image = box.image->mem;
   if (box.size[2] == 1 && box.image != a->images && !box.code) {
      struct box to = {a->images, {below(a, 4), below(a, 4)}};
      ENQUEUE(a, CL_SUCCESS,
              clEnqueueCopyImage(a->queue, image, to.image->mem, box.origin, to.origin, box.size,
                                 CHAIN(a)));
      copy_box(model_of(&to), model_of(&box), &box);
   } else if (below(a, 2)) {
      if (ENQUEUE(a, code,
                  clEnqueueCopyImageToBuffer(a->queue, image, buffer->mem, box.origin, box.size,
                                             offset, CHAIN(a))))
         copy_box(run, model_of(&box), &box);
   } else if (ENQUEUE(a, code,
                      clEnqueueCopyBufferToImage(a->queue, buffer->mem, image, offset, box.origin,
                                                 box.size, CHAIN(a)))) {
      copy_box(model_of(&box), run, &box);
   }
}

void
map_image(struct actor *a)
{
   struct box box = choose_box(a, below(a, 2));
   cl_map_flags flags = below(a, 2) ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;
   struct place mapped = {0};
   cl_int err;
   mapped.start = clEnqueueMapImage(a->queue, box.image->mem, CL_FALSE, flags, box.origin, box.size,
                                    &mapped.row_pitch, &mapped.slice_pitch, CHAIN(a), &err);
   if (!ENQUEUE(a, box.code, err))
      return;
   settle(a);
   struct pending *seen = lend(a);
   copy_box(packed(seen->bytes, &box), mapped, &box);
   copy_box(packed(seen->expected, &box), model_of(&box), &box);
   if (flags & CL_MAP_WRITE) {
      struct place fresh = packed(lend(a)->bytes, &box);
      copy_box(mapped, fresh, &box);
      copy_box(model_of(&box), fresh, &box);
   }
   ENQUEUE(a, CL_SUCCESS,
           clEnqueueUnmapMemObject(a->queue, box.image->mem, mapped.start, CHAIN(a)));
}
