# Each C file here is a fuzzer. The tests run each for a moment, from fixed seeds.
foreach(library IN ITEMS tf_compiler tf_frontend tf_drivers tf_gallium_glue)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/compiler/nir/insert_stubs.c
  ${PROJECT_SOURCE_DIR}/src/compiler/nir/builtin_table.c ${PROJECT_SOURCE_DIR}/src/util/tf_text.c
  ${PROJECT_SOURCE_DIR}/src/util/tf_trace_file.c TARGET_DIRECTORY tf_nir_passes tf_util
  APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

add_executable(write-fuzz-seeds support/write_seeds.c)
target_include_directories(write-fuzz-seeds PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(write-fuzz-seeds opencl_application)
set(seeds ${PROJECT_BINARY_DIR}/fuzz/seeds)
trefoil_add_device_test(fuzz/seeds cpu,nvidia env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:fake_cuda>
  ${CMAKE_CURRENT_SOURCE_DIR}/make-seeds $<TARGET_FILE:write-fuzz-seeds> ${seeds})
set_tests_properties(fuzz/seeds PROPERTIES FIXTURES_SETUP fuzz_seeds)

add_library(fuzz_support STATIC support/fuzz.c)
target_include_directories(fuzz_support PUBLIC support)
target_link_libraries(fuzz_support PUBLIC tf_compiler)

add_custom_target(fuzzers)
function(trefoil_add_fuzzer name runs)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} fuzz_support ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES LINKER_LANGUAGE CXX
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz/${name} COMMAND sh -c
    "rm -rf ${name} && mkdir ${name} && exec \"$@\"" sh $<TARGET_FILE:fuzz_${name}>
    -seed=1 -runs=${runs} -timeout=60 -close_fd_mask=2 -verbosity=0 ${name} ${seeds}/${name})
  set_tests_properties(fuzz/${name} PROPERTIES FIXTURES_REQUIRED fuzz_seeds)
endfunction()

trefoil_add_fuzzer(binary 100000)
trefoil_add_fuzzer(cache 3000 tf_drivers -Wl,--wrap=tf_server_call,--wrap=stat)
trefoil_add_fuzzer(environment 3000 tf_gallium_glue)
trefoil_add_fuzzer(options 100000)
trefoil_add_fuzzer(printf 50000)
trefoil_add_fuzzer(spirv 30000 tf_frontend tf_nir_passes llvm -Wl,--wrap=tf_server_call)
target_sources(fuzz_spirv PRIVATE support/mutate_spirv.c)
configure_file(go ${PROJECT_BINARY_DIR}/fuzz/go COPYONLY)
