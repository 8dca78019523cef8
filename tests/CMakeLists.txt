set(TREFOIL_TEST_DEVICES cpu llvmpipe zink CACHE STRING "Drivers that the tests run on, one by one")

add_library(test_runner STATIC support/test.c)
target_include_directories(test_runner PUBLIC support)
add_library(test_fixture STATIC support/files.c support/fixture.c support/shortage.c)
target_link_libraries(test_fixture PUBLIC test_runner opencl_application)

# Adds a CTest test that sees Trefoil alone, with the given TREFOIL_DEVICES and a private cache.
function(trefoil_add_device_test name devices)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT_MODIFICATION
    "OCL_ICD_VENDORS=set:${PROJECT_BINARY_DIR}/icd/;OCL_ICD_FILENAMES=unset:;\
TREFOIL_DEVICES=set:${devices};XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/test-cache")
endfunction()

# The cpu driver makes other code under each of these. Without one, short launches run drafts.
set(cpu_settings TREFOIL_CPU=avx2 TREFOIL_CPU=baseline TREFOIL_DEBUG=eager TREFOIL_DEBUG=calls
  TREFOIL_DEBUG=brisk TREFOIL_DEBUG=nodrafts TREFOIL_DEBUG=parts TREFOIL_DEBUG=spread)
function(trefoil_add_cpu_variants name)
  if(NOT cpu IN_LIST TREFOIL_TEST_DEVICES)
    return()
  endif()
  foreach(setting IN LISTS cpu_settings)
    string(REGEX REPLACE ".*=" "" variant ${setting})
    trefoil_add_device_test(${name}/cpu-${variant} cpu ${ARGN})
    set_tests_properties(${name}/cpu-${variant} PROPERTIES
      ENVIRONMENT "TREFOIL_DEBUG=nodrafts;${setting}")
  endforeach()
endfunction()

# Each C file in these folders is a test program that uses the driver through the ICD loader.
foreach(folder IN ITEMS api faults kernels programs)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(test_${folder}_${name} ${source})
    target_link_libraries(test_${folder}_${name} test_fixture)
    foreach(device IN LISTS TREFOIL_TEST_DEVICES)
      trefoil_add_device_test(${folder}/${name}/${device} ${device} test_${folder}_${name})
    endforeach()
    if(folder STREQUAL kernels)
      trefoil_add_cpu_variants(${folder}/${name} test_${folder}_${name})
    endif()
  endforeach()
endforeach()
set(page ${PROJECT_SOURCE_DIR}/docs/features.md)
set_source_files_properties(api/features.c PROPERTIES
  COMPILE_DEFINITIONS FEATURES_PAGE="${page}" OBJECT_DEPENDS ${page})
set(division ${PROJECT_SOURCE_DIR}/src/compiler/builtins/division.cl)
set_source_files_properties(kernels/division.c PROPERTIES
  COMPILE_DEFINITIONS DIVISION_SOURCE="${division}" OBJECT_DEPENDS ${division})
# Without doubles, printf is passed floats as they are.
foreach(device IN LISTS TREFOIL_TEST_DEVICES)
  trefoil_add_device_test(kernels/printf/${device}-nodoubles ${device}
    env TREFOIL_DEBUG=nodoubles $<TARGET_FILE:test_kernels_printf>)
endforeach()
# The way of iris with 64-bit atomics, on a device that can run it.
if(llvmpipe IN_LIST TREFOIL_TEST_DEVICES)
  trefoil_add_device_test(kernels/atomics/llvmpipe-locks llvmpipe
    env TREFOIL_DEBUG=locks $<TARGET_FILE:test_kernels_atomics>)
endif()
list(GET TREFOIL_TEST_DEVICES 0 device)
trefoil_add_device_test(programs/spirv/novalidate ${device}
  env TREFOIL_DEBUG=novalidate $<TARGET_FILE:test_programs_spirv> only_a_switch_skips_validation)
file(COPY programs/samples DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

file(GLOB sources CONFIGURE_DEPENDS random/*.c)
add_executable(test_random ${sources})
target_link_libraries(test_random opencl_application)
if(cpu IN_LIST TREFOIL_TEST_DEVICES)
  trefoil_add_device_test(random/cpu cpu test_random --count 100)
  # It combines masks that were kept as integers, on which LLVM's instruction selection can hang.
  trefoil_add_device_test(random/kept-masks/cpu cpu
    env TREFOIL_DEBUG=nodrafts $<TARGET_FILE:test_random> --seed 104242 --count 1)
  trefoil_add_device_test(random/has-parts/cpu cpu
    env TREFOIL_DEBUG=parts,llvm $<TARGET_FILE:test_random> --count 1)
  set_tests_properties(random/has-parts/cpu PROPERTIES PASS_REGULAR_EXPRESSION "musttail call")
  # One of its masks is wider than a register.
  trefoil_add_device_test(random/wide-masks/cpu cpu
    env TREFOIL_DEBUG=nodrafts $<TARGET_FILE:test_random> --seed 104711 --count 1)
endif()
trefoil_add_cpu_variants(random test_random --seed 1000 --count 30 --loose-barriers)

add_subdirectory(hardware)
add_subdirectory(install)
file(GLOB sources CONFIGURE_DEPENDS sequences/*.c)
add_executable(test_sequences ${sources})
target_link_libraries(test_sequences test_fixture)
add_executable(test_soak soak/main.c soak/memory.c soak/work.c)
target_link_libraries(test_soak opencl_application)
foreach(device IN LISTS TREFOIL_TEST_DEVICES)
  trefoil_add_device_test(sequences/${device} ${device} test_sequences)
  trefoil_add_device_test(soak/${device} ${device} test_soak)
endforeach()

add_subdirectory(nvidia)
add_subdirectory(tools)

add_subdirectory(passes)
if(TREFOIL_SANITIZE STREQUAL address)
  add_subdirectory(fuzz)
else()
  # It is never built, but tells clang-tidy how to read these files.
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS fuzz/*.c)
  add_library(fuzzer_sources OBJECT EXCLUDE_FROM_ALL ${sources} support/sanitizer_options.c)
  target_include_directories(fuzzer_sources PRIVATE fuzz/support)
  target_link_libraries(fuzzer_sources tf_compiler llvm)
endif()
