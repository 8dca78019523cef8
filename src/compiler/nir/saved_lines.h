/* nir_deserialize loses the source lines of arithmetic, so they follow a serialised shader. */
#pragma once

#include "nir.h"
#include "util/blob.h"

/* For a shader that has debug information. */
void tf_nir_write_lines(struct blob *blob, nir_shader *nir);
void tf_nir_read_lines(struct blob_reader *reader, nir_shader *nir);
