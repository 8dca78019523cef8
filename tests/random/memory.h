/* The reference's memory, which notices data races and reads of what nothing has written. */
#pragma once

#include "program.h"

/* Atomics of one kind commute; theirs is ATOMIC_ACCESS plus the operator. */
enum access {
   READ_ACCESS,
   WRITE_ACCESS,
   TICKET_ACCESS,
   ATOMIC_ACCESS
};

void memory_begin_launch(const struct program *program);
void memory_begin_group(void);
void memory_barrier(bool orders_global_memory);
/* The work-item has returned, so no barrier orders what it has done since the last. */
void memory_leave(unsigned item);

/* Whether the pointer lies within its array. */
bool memory_reaches(struct value pointer);

/* Writes or else reads a field, or a vector of consecutive scalars, for a work-item of the group.
 * An atomic reads with its own kind of access, and writes with `memory_update`. */
bool memory_access(unsigned item, enum access access, struct value pointer, unsigned field,
                   struct type type, struct value *value);
void memory_update(struct value pointer, struct type type, struct value value);

const struct outcome *memory_outcomes(void);
