/* Hands out spans of a range of addresses. Each span also records the gap that follows it, so
 * nothing is allocated and nothing can fail; Mesa's util_vma_heap crashes when memory runs out. */
#pragma once

#include <stdint.h>

#include "util/list.h"

struct tf_span {
   struct list_head link;     /* By address. */
   struct list_head gap_link; /* While there is a gap. */
   uint64_t start, size, gap;
};

struct tf_span_heap {
   struct tf_span first; /* Of size zero. It heads the list by address. */
   struct list_head gaps;
};

static inline void
tf_span_set_gap(struct tf_span_heap *heap, struct tf_span *span, uint64_t gap)
{
   if (span->gap)
      list_del(&span->gap_link);
   if (gap)
      list_add(&span->gap_link, &heap->gaps);
   span->gap = gap;
}

static inline void
tf_span_heap_init(struct tf_span_heap *heap, uint64_t start, uint64_t size)
{
   heap->first = (struct tf_span){.start = start};
   list_inithead(&heap->first.link);
   list_inithead(&heap->gaps);
   tf_span_set_gap(heap, &heap->first, size);
}

static inline bool
tf_span_heap_is_unused(const struct tf_span_heap *heap)
{
   return list_is_empty(&heap->first.link);
}

/* Returns whether there was room. Spans are as aligned as the heap's start and all their sizes. */
static inline bool
tf_span_take(struct tf_span_heap *heap, struct tf_span *span, uint64_t size)
{
   list_for_each_entry(struct tf_span, before, &heap->gaps, gap_link) {
      if (before->gap < size)
         continue;
      *span = (struct tf_span){.start = before->start + before->size, .size = size};
      list_add(&span->link, &before->link);
      tf_span_set_gap(heap, span, before->gap - size);
      tf_span_set_gap(heap, before, 0);
      return true;
   }
   return false;
}

static inline void
tf_span_give_back(struct tf_span_heap *heap, struct tf_span *span)
{
   struct tf_span *before = list_entry(span->link.prev, struct tf_span, link);
   tf_span_set_gap(heap, before, before->gap + span->size + span->gap);
   tf_span_set_gap(heap, span, 0);
   list_del(&span->link);
}
