/* Expands printf into code that appends a record to the buffer; see printf_record.h.
 * Ensures: a call gives 0 after writing its whole record, or -1 if the buffer is full. */
#include "compiler/nir/builtins.h"
#include "compiler/nir/tf_nir.h"
#include "compiler/printf_record.h"
#include "util/u_dynarray.h"

static void
append_word(struct util_dynarray *words, nir_def *word)
{
   util_dynarray_append_typed(words, nir_def *, word);
}

static void
append_value(nir_builder *b, struct util_dynarray *words, nir_src argument)
{
   nir_def *value = argument.ssa->bit_size == 1 ? nir_b2i32(b, argument.ssa) : argument.ssa;
   nir_deref_instr *pointer = nir_src_as_deref(argument);
   bool is_string = pointer && nir_deref_mode_is(pointer, nir_var_mem_constant);
   append_word(words, nir_imm_int(b, value->bit_size / 8 |
                                        value->num_components << TF_PRINTF_TAG_COUNT_SHIFT |
                                        (is_string ? TF_PRINTF_TAG_STRING : 0)));

   nir_def *padded[] = {value, nir_imm_zero(b, 4, 8)};
   for (unsigned bit = 0; bit < value->num_components * value->bit_size; bit += 32)
      append_word(words, nir_extract_bits(b, padded, ARRAY_SIZE(padded), bit, 1, 32));
   if (is_string) {
      nir_def *offset = nir_isub(b, value, nir_load_constant_base_ptr(b, 1, 64));
      append_word(words, nir_u2u32(b, nir_umin(b, offset, nir_imm_int64(b, UINT32_MAX))));
   }
}

/* Returns the record's offset. A full buffer's counter is left alone, so that it cannot wrap. */
static nir_def *
claim(nir_builder *b, nir_def *buffer, uint32_t buffer_size, unsigned size)
{
   nir_def *claimed = nir_load_global(b, 1, 32, buffer, .access = ACCESS_VOLATILE);
   nir_push_if(b, nir_ult_imm(b, claimed, buffer_size));
   nir_def *offset =
      nir_global_atomic(b, 32, buffer, nir_imm_int(b, size), .atomic_op = nir_atomic_op_iadd);
   nir_pop_if(b, NULL);
   return nir_if_phi(b, offset, claimed);
}

static nir_def *
expand(nir_builder *b, const struct tf_stub_call *call, void *data)
{
   const uint32_t *buffer_size = data;
   struct util_dynarray words;
   util_dynarray_init(&words, NULL);
   for (unsigned i = 0; i < call->count; i++)
      append_value(b, &words, call->arguments[i]);
   unsigned size = (1 + util_dynarray_num_elements(&words, nir_def *)) * sizeof(uint32_t);

   nir_def *buffer = tf_nir_load_input(b, TF_INPUT_PRINTF_BUFFER, 0, 0, 1, 64);
   nir_def *offset = claim(b, buffer, *buffer_size, size);
   nir_def *record = nir_iadd(b, buffer, nir_u2u64(b, offset));
   nir_def *fits = nir_ult_imm(b, offset, *buffer_size - MIN2(size - 1, *buffer_size));

   nir_push_if(b, nir_ult_imm(b, offset, *buffer_size));
   nir_store_global(b, nir_imul_imm(b, nir_b2i32(b, fits), size), record);
   nir_pop_if(b, NULL);

   nir_push_if(b, fits);
   unsigned position = 0;
   util_dynarray_foreach(&words, nir_def *, word) {
      position += sizeof(uint32_t);
      nir_store_global(b, *word, nir_iadd_imm(b, record, position));
   }
   nir_pop_if(b, NULL);
   util_dynarray_fini(&words);
   return nir_iadd_imm(b, nir_b2i32(b, fits), -1);
}

bool
tf_nir_lower_printf(nir_shader *nir, uint32_t buffer_size)
{
   buffer_size = ROUND_DOWN_TO(buffer_size, sizeof(uint32_t));
   return tf_nir_expand_stubs(nir, TF_STUB_PRINTF, expand, &buffer_size);
}
