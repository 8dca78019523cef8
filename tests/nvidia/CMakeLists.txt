# The test programs on the nvidia driver, which are skipped on a machine without such a GPU.
get_directory_property(programs DIRECTORY .. BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "^test_(api|faults|kernels|programs|random|sequences|soak)")
foreach(program IN LISTS programs)
  trefoil_add_device_test(nvidia/gpu/${program} nvidia
    sh -c "test -e /dev/nvidiactl || exit 77 && exec \"$0\"" $<TARGET_FILE:${program}>)
endforeach()
trefoil_add_device_test(nvidia/gpu/test_random-long nvidia env TREFOIL_DEBUG=parts
  sh -c "test -e /dev/nvidiactl || exit 77 && exec \"$0\"" $<TARGET_FILE:test_random>)
set_tests_properties(nvidia/gpu/test_api_exhaustion PROPERTIES RUN_SERIAL TRUE)

# What can be checked of the nvidia driver without a GPU: its transfers, its failures and its PTX.
find_program(TREFOIL_PTXAS ptxas PATHS /usr/local/cuda/bin)
set(assembler true)
if(TREFOIL_PTXAS)
  set(assembler ${TREFOIL_PTXAS})
endif()

set(folder ${CMAKE_CURRENT_BINARY_DIR}/lib)
add_library(fake_cuda MODULE fake_cuda.c)
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(fake_cuda PRIVATE PTXAS="${assembler}")
set_target_properties(fake_cuda PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${folder})

function(add_fake_cuda_test name)
  trefoil_add_device_test(nvidia/${name} nvidia env LD_LIBRARY_PATH=${folder} ${ARGN})
endfunction()

add_fake_cuda_test(cuda FAKE_CUDA_GPUS=3 $<TARGET_FILE:test_api_cuda>)
add_fake_cuda_test(out_of_memory FAKE_CUDA_GPUS=1 $<TARGET_FILE:test_faults_out_of_memory>)
add_fake_cuda_test(exhaustion $<TARGET_FILE:test_api_exhaustion>)
trefoil_add_device_test(nvidia/no-gpu "" sh -c "test -z \"$(\"$@\" 2>&1 | grep -v '^ok ')\"" sh
  env LD_LIBRARY_PATH=${folder} FAKE_CUDA_GPUS=0 $<TARGET_FILE:test_api_cuda>
  every_gpu_is_a_device)
add_fake_cuda_test(prohibited FAKE_CUDA_PROHIBITED=1 $<TARGET_FILE:test_api_rules>)
set_tests_properties(nvidia/prohibited PROPERTIES PASS_REGULAR_EXPRESSION "clGetDeviceIDs.* is -1,")
add_fake_cuda_test(cache ${CMAKE_CURRENT_SOURCE_DIR}/check-cache $<TARGET_FILE:trefoil-bench>
  --seconds 0 ^small/.*gemm)
if(NOT TREFOIL_PTXAS)
  return()
endif()

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check-ptx)
add_fake_cuda_test(ptx/benchmark ${check} $<TARGET_FILE:trefoil-bench> --seconds 0 ^small/)
foreach(name IN ITEMS arguments arithmetic atomics generic control_flow half integer_extensions images memory printf
    subgroups layouts math non_uniform large_ranges)
  add_fake_cuda_test(ptx/${name} ${check} $<TARGET_FILE:test_kernels_${name}>)
endforeach()
foreach(name IN ITEMS control_flow memory)
  add_fake_cuda_test(ptx/${name}-long TREFOIL_DEBUG=parts ${check} $<TARGET_FILE:test_kernels_${name}>)
endforeach()
add_fake_cuda_test(ptx/rivals TREFOIL_DEBUG=eager ${check} $<TARGET_FILE:test_kernels_large_ranges>
  each_launch_of_a_kernel_that_turns_hot_runs_once)
add_fake_cuda_test(ptx/inline ${check} $<TARGET_FILE:test_kernels_nvidia>
  inline_ptx_takes_every_kind_of_operand)
add_fake_cuda_test(transfers $<TARGET_FILE:trefoil-bench> --seconds 0 ^transfer ^map/
  "^image/(write|read|copy|from|map|create)")
add_fake_cuda_test(ptx/fills ${check} $<TARGET_FILE:trefoil-bench> --seconds 0 ^image/fill)
foreach(name IN ITEMS svm usm command_buffers runs)
  add_fake_cuda_test(ptx/${name} ${check} $<TARGET_FILE:test_api_${name}>)
endforeach()
add_fake_cuda_test(svm $<TARGET_FILE:test_api_svm> bytes_are_copied_filled_and_mapped
  bytes_of_a_large_map_go_both_ways bytes_of_many_allocations_stay_apart bytes_are_shared_with_a_buffer)
add_fake_cuda_test(usm $<TARGET_FILE:test_api_usm> bytes_are_found_by_any_pointer_into_them
  bytes_move_between_all_types the_end_of_an_allocation_is_not_the_start_of_another)
add_fake_cuda_test(runs $<TARGET_FILE:test_api_runs> small_transfers_keep_their_order
  a_buffer_is_mapped_again_and_again)
add_fake_cuda_test(rules $<TARGET_FILE:test_api_rules>)
add_fake_cuda_test(sequences $<TARGET_FILE:test_sequences> transfers_match_the_model)
add_fake_cuda_test(features $<TARGET_FILE:test_api_features>)
