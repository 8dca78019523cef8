/* The passes that take a kernel from SPIR-V to NIR for a driver. Each file states its pass's
 * contract; lower_kernel.c and specialize_kernel.c give their order. They run in the compile
 * server, where a failed allocation is fatal. Those that take a log append an error to it and
 * return false or NULL; the others return whether they changed anything. */
#pragma once

#include "compiler/kernel_ir.h"
#include "nir.h"
#include "nir_builder.h"

/* The two stages. */

/* Fills in all of *ir but the serialised NIR and its hash. The shader owns what *ir points to. */
nir_shader *tf_nir_lower_kernel(void *mem_ctx, const struct tf_target *target,
                                const struct tf_module *module, const struct tf_signature *kernel,
                                struct tf_kernel_ir *ir, char **log);

/* Opens a lowered kernel. The options must outlive it. */
nir_shader *tf_nir_deserialize(void *mem_ctx, const nir_shader_compiler_options *options,
                               const void *data, size_t size);

bool tf_nir_fold_launch_facts(nir_shader *nir, const struct tf_launch_facts *facts,
                              const struct tf_input *inputs, uint32_t input_count);

void tf_nir_optimize(nir_shader *nir);

/* Prints the shader if TREFOIL_DEBUG asks for it. */
void tf_nir_dump(nir_shader *nir, const char *stage);

struct tf_line {
   const char *file; /* NULL if it is not known. */
   unsigned number;
};

/* The instruction's own source line, or else that of a value that it uses. */
struct tf_line tf_nir_line_of(nir_instr *instr);

/* Before a call is inlined: gives its line to a callee from the built-in library. */
void tf_nir_lend_line(nir_call_instr *call);

/* Gives the shader a copy of its options, which the caller may change. */
nir_shader_compiler_options *tf_nir_edit_options(nir_shader *nir);

/* Inputs. Until tf_nir_pack_inputs, a field of the input block is known by its kind and argument.
 */

nir_def *tf_nir_load_input(nir_builder *b, enum tf_input_kind kind, uint32_t argument,
                           uint32_t offset, unsigned components, unsigned bit_size);
bool tf_nir_loads_local_argument(const nir_intrinsic_instr *load,
                                 const struct tf_signature *kernel);
bool tf_nir_lower_arguments(nir_shader *nir, const struct tf_signature *kernel);
/* Whether a work-item function that depends on the groups is called; only before the next pass. */
bool tf_nir_asks_for_groups(nir_shader *nir);
bool tf_nir_lower_work_items(nir_shader *nir);
bool tf_nir_pack_inputs(nir_shader *nir, const struct tf_signature *kernel,
                        struct tf_kernel_ir *ir);

/* Of three dimensions. */
nir_def *tf_nir_linear_index(nir_builder *b, nir_def *id, nir_def *size);
nir_def *tf_nir_volume(nir_builder *b, nir_def *size);

/* Sub-groups, of the given size. */

/* The size is 0 on a device without them. */
bool tf_nir_lower_collectives(nir_shader *nir, unsigned size, unsigned max_group_size);
/* No image has this format, so it can mark an access. */
#define TF_IMAGE_BLOCK_FORMAT PIPE_FORMAT_R32_USCALED
bool tf_nir_lower_blocks(nir_shader *nir, unsigned size);
/* Makes images of the textures from which blocks are read; only before slots are assigned. */
bool tf_nir_separate_block_images(nir_shader *nir);
bool tf_nir_split_image_blocks(nir_shader *nir, const struct tf_image_slot_key *slots);
bool tf_nir_uses_subgroups(nir_shader *nir);
bool tf_nir_lower_subgroups(nir_shader *nir, unsigned size);
/* What that pass has NIR lower. */
nir_lower_subgroups_options tf_nir_subgroup_lowering(unsigned size);
/* For drivers. The local size must be folded, if it ever is. */
bool tf_nir_derive_subgroup_ids(nir_shader *nir);

/* Functions. */

bool tf_nir_heed_expectations(nir_shader *nir);
bool tf_nir_lower_builtin_calls(nir_shader *nir);
bool tf_nir_share_library_calls(nir_shader *nir);
bool tf_nir_lower_async_copies(nir_shader *nir);
bool tf_nir_lower_inline_ptx(nir_shader *nir);
bool tf_nir_lower_printf(nir_shader *nir, uint32_t buffer_size);
bool tf_nir_inline(nir_shader *nir, unsigned size_budget, char **log);

/* Floating point. */

/* Whether the driver has a fused ffma of that size. */
bool tf_nir_fuses(const nir_shader *nir, unsigned bit_size);
bool tf_nir_set_float_rules(nir_shader *nir, uint32_t codegen_flags);
bool tf_nir_lower_conversions(nir_shader *nir);
bool tf_nir_answer_questions(nir_shader *nir, const struct tf_target *target);
bool tf_nir_lower_double_division(nir_shader *nir);
bool tf_nir_lower_fma(nir_shader *nir, bool has_doubles);
bool tf_nir_fix_float_results(nir_shader *nir);
bool tf_nir_widen_half_arithmetic(nir_shader *nir);
bool tf_nir_widen_half_estimates(nir_shader *nir);
bool tf_nir_lower_half_rounding(nir_shader *nir, bool converts_to_nearest);
bool tf_nir_widen_half_texels(nir_shader *nir);

/* Integers. */

bool tf_nir_lower_bit_fields(nir_shader *nir);
bool tf_nir_load_packed_bytes(nir_shader *nir);

/* Memory and images. */

/* Adds the bytes between a deref and its parent, and returns whether they are constant. */
bool tf_nir_add_deref_step(nir_deref_instr *deref, int64_t *offset);
/* Both return whether the kernel can be compiled, and say why not. */
bool tf_spirv_check_lengths(const uint32_t *words, size_t word_count, char **log);
bool tf_nir_check_sizes(nir_shader *nir, char **log);
bool tf_nir_check_nesting(nir_shader *nir, unsigned max_branches, char **log);
/* Whether it comes near some device's limits, once its functions are inlined. */
bool tf_nir_may_nest_too_deeply(nir_shader *nir);
/* A depth up to which no compiler is slow, and that few kernels have. */
#define TF_FLAT_NESTING 128
bool tf_nir_flatten_nesting(nir_shader *nir, unsigned depth);
bool tf_nir_ease_branches(nir_shader *nir);
bool tf_nir_roll_input_copies(nir_shader *nir);
unsigned tf_nir_count_instructions(nir_shader *nir);
bool tf_nir_fold_huge_arrays(nir_shader *nir);
bool tf_nir_split_copies(nir_shader *nir);
bool tf_nir_lower_copies(nir_shader *nir);
bool tf_nir_unroll_private_indexing(nir_shader *nir);
bool tf_nir_split_private(nir_shader *nir);
bool tf_nir_pick_elements(nir_shader *nir);
bool tf_nir_restore_constants(nir_shader *nir);
bool tf_nir_forward_stores(nir_shader *nir);
bool tf_nir_drop_unseen_stores(nir_shader *nir);
bool tf_nir_widen_punned_loads(nir_shader *nir);
bool tf_nir_lower_memory(nir_shader *nir, struct tf_kernel_ir *ir);
void tf_nir_survey_sharing(nir_shader *nir, const struct tf_signature *kernel,
                           struct tf_kernel_ir *ir);
bool tf_nir_lower_image_formats(nir_shader *nir);
bool tf_nir_assign_image_slots(nir_shader *nir, struct tf_kernel_ir *ir, char **log);
bool tf_nir_choose_unbound_images(nir_shader *nir, const struct tf_target *target,
                                  struct tf_kernel_ir *ir);
bool tf_nir_lower_unbound_images(nir_shader *nir, const struct tf_linear_layout *layout,
                                 const struct tf_image_slot_key *key);
bool tf_nir_lower_linear_images(nir_shader *nir, const struct tf_linear_layout *layout,
                                const struct tf_image_slot_key *key);

/* Address spaces, atomics and the program's variables. */

static inline bool
tf_nir_is_generic(const nir_deref_instr *deref)
{
   return util_bitcount(deref->modes) > 1;
}

bool tf_nir_infer_spaces(nir_shader *nir, const struct tf_signature *kernel);
bool tf_nir_split_spaces(nir_shader *nir, const struct tf_signature *kernel);
bool tf_nir_inherit_spaces(nir_shader *nir);
bool tf_nir_lower_atomics(nir_shader *nir, const struct tf_target *target);
bool tf_nir_lower_private_atomics(nir_shader *nir);
bool tf_nir_recognize_atomics(nir_shader *nir, const struct tf_target *target);
/* A relaxed update in the way that the target has. It may add control flow, and a variable. */
nir_def *tf_nir_update_atomically(nir_builder *b, const struct tf_target *target,
                                  nir_deref_instr *place, nir_atomic_op op, nir_def *value);
/* What an atomic update or swap leaves in a place that held the given value. */
nir_def *tf_nir_value_after_atomic(nir_builder *b, nir_intrinsic_instr *atomic, nir_def *old);
bool tf_nir_lock_wide_atomics(nir_shader *nir, struct tf_kernel_ir *ir);
bool tf_nir_order_pointers(nir_shader *nir);
bool tf_nir_read_builtins_whole(nir_shader *nir);
bool tf_nir_restore_global_variables(nir_shader *nir);
bool tf_nir_lower_program_variables(nir_shader *nir);

/* Optimisation. */

/* Cheap passes that leave arithmetic as it is. */
void tf_nir_tidy(nir_shader *nir);
/* The same, and those for control flow. */
void tf_nir_simplify(nir_shader *nir);
bool tf_nir_narrow_integers(nir_shader *nir);
/* For that pass: a cheaper form of a scalar instruction on 32-bit operands, or NULL. */
nir_def *tf_nir_drop_sign(nir_builder *b, struct hash_table *ranges, nir_alu_instr *alu);
bool tf_nir_keep_no_wrap(nir_shader *nir);
bool tf_nir_split_offsets(nir_shader *nir, uint64_t reach);
bool tf_nir_hoist_addresses(nir_shader *nir);
bool tf_nir_hoist_invariants(nir_shader *nir);
bool tf_nir_count_loops(nir_shader *nir);
bool tf_nir_find_distances(nir_shader *nir);

/* An operand of a scalar ALU result, with moves seen through. */
static inline nir_scalar
tf_nir_operand(nir_scalar value, unsigned index)
{
   return nir_scalar_chase_movs(nir_scalar_chase_alu_src(value, index));
}

/* For Mesa's drivers only. */

bool tf_nir_restore_image_derefs(nir_shader *nir, bool images, bool samplers);
bool tf_nir_shape_accesses(nir_shader *nir, bool on_host);
bool tf_nir_drop_group_fences(nir_shader *nir);
bool tf_nir_split_waves(nir_shader *nir, unsigned wave_size);
bool tf_nir_derive_local_ids(nir_shader *nir, unsigned lanes);
bool tf_nir_guard_uniform_loads(nir_shader *nir);
