# The passes that need no built-in library, and that therefore also prepare it.
add_library(tf_nir_passes STATIC
  answer_questions.c heed_expectations.c
  infer_spaces.c lower_atomics.c lower_variables.c split_spaces.c
  assign_image_slots.c builtin_table.c count_loops.c find_distances.c derive_local_ids.c drop_group_fences.c drop_signs.c
  fix_float_results.c
  fold_huge_arrays.c check_sizes.c fold_launch_facts.c forward_stores.c from_spirv.c guard_uniform_loads.c hoist_invariants.c
  lines.c
  inline.c lower_blocks.c lower_collectives.c lower_subgroups.c inputs.c insert_stubs.c keep_no_wrap.c lower_arguments.c lower_async_copies.c
  lower_builtin_calls.c lower_conversions.c lower_copies.c lower_fma.c lower_image_formats.c
  lower_inline_ptx.c lower_memory.c lower_printf.c lower_work_items.c narrow_integers.c optimize.c
  order_pointers.c read_builtins_whole.c recognize_atomics.c
  restore_image_derefs.c set_float_rules.c shader.c shape_accesses.c
  hoist_addresses.c split_offsets.c pick_elements.c restore_constants.c
  split_private.c strides.c stubs.c survey_sharing.c
  load_packed_bytes.c lower_bit_fields.c widen_halves.c
  lower_double_division.c lower_linear_images.c texels.c unbound_images.c
  lock_wide_atomics.c split_image_blocks.c split_waves.c
  flatten_nesting.c roll_input_copies.c
  unroll_private_indexing.c widen_punned_loads.c)
target_link_libraries(tf_nir_passes PUBLIC tf_compiler tf_upper_bound mesa_nir)

# Mesa's drivers need this too, in their own copy of NIR.
add_library(tf_upper_bound STATIC upper_bound.c)
target_link_libraries(tf_upper_bound PUBLIC mesa_nir)
target_link_options(tf_upper_bound INTERFACE
  LINKER:--wrap=nir_unsigned_upper_bound,--wrap=nir_addition_might_overflow
  LINKER:--undefined=__wrap_nir_unsigned_upper_bound)

# NIR_LOOP_PASS uses the address of a pass as a key.
set_source_files_properties(optimize.c PROPERTIES COMPILE_OPTIONS -Wno-cast-function-type)

add_executable(pack-library pack_library.c)
target_link_libraries(pack-library PRIVATE tf_nir_passes)
set_target_properties(pack-library PROPERTIES RUNTIME_OUTPUT_DIRECTORY . LINKER_LANGUAGE CXX)

add_subdirectory(../builtins builtins)
set(library ${CMAKE_CURRENT_BINARY_DIR}/library.bin)
add_custom_command(OUTPUT ${library}
  COMMAND pack-library ${library} ${TREFOIL_LIBCLC} ${builtin_modules}
  DEPENDS pack-library ${TREFOIL_LIBCLC} builtin_modules ${builtin_modules}
  COMMENT "Packing the built-in library")

add_library(tf_nir STATIC find_rarities.c library.c lower_kernel.c share_library_calls.c
  specialize_kernel.c ${library})
set_source_files_properties(library.c PROPERTIES
  OBJECT_DEPENDS ${library} COMPILE_DEFINITIONS TF_LIBRARY_PATH="${library}")
target_link_libraries(tf_nir PUBLIC tf_nir_passes)
target_sources(tf_nir PRIVATE share_null_constants.c)
target_link_options(tf_nir INTERFACE
  LINKER:--wrap=nir_constant_clone,--undefined=__wrap_nir_constant_clone)
