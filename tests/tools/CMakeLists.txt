# Checks of the built library, and of whole programs that run on it.

# The distribution's Python, which has its PyOpenCL.
find_program(TREFOIL_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME tools/exports
  COMMAND ${here}/check-exports ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libTrefoilOpenCL.so)

add_executable(traced traced.c)
target_link_libraries(traced test_fixture)

foreach(device IN LISTS TREFOIL_TEST_DEVICES)
  trefoil_add_device_test(tools/trace/${device} ${device}
    ${TREFOIL_PYTHON} ${here}/check_trace.py $<TARGET_FILE:traced>)
  # Its programs end with their objects alive.
  set_tests_properties(tools/trace/${device} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
  trefoil_add_device_test(tools/knot/${device} ${device}
    ${TREFOIL_PYTHON} ${here}/check_knot.py $<TARGET_FILE:render-knot>)
  trefoil_add_device_test(tools/benchmark/${device} ${device} trefoil-bench --seconds 0)
  if(TREFOIL_SANITIZE) # A library with a sanitizer opens only in a program with the same.
    continue()
  endif()
  trefoil_add_device_test(tools/clinfo/${device} ${device} ${here}/check-clinfo)
  # As an error, PyOpenCL's warning about a build log that is not empty fails the test.
  trefoil_add_device_test(tools/pyopencl/${device} ${device}
    ${TREFOIL_PYTHON} -W error::UserWarning ${PROJECT_SOURCE_DIR}/examples/arrays.py)
endforeach()

add_executable(test_quotas quotas.c)
target_link_libraries(test_quotas test_runner tf_util m)
add_test(NAME tools/quotas COMMAND test_quotas)

add_executable(run_file run_file.c)
target_link_libraries(run_file test_fixture)
trefoil_add_device_test(tools/cc cpu ${TREFOIL_PYTHON} ${here}/check_cc.py
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/trefoil-cc $<TARGET_FILE:run_file>)
set_tests_properties(tools/cc PROPERTIES
  ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0;PTXAS=${TREFOIL_PTXAS}")
if(NOT TREFOIL_SANITIZE) # A sanitizer takes the faults, and the time.
  trefoil_add_device_test(tools/symbols cpu ${TREFOIL_PYTHON} ${here}/check_symbols.py
    $<TARGET_FILE:run_file> ${PROJECT_SOURCE_DIR}/scripts/strip)
endif()
add_test(NAME tools/chart COMMAND ${TREFOIL_PYTHON} ${here}/check_chart.py)

if(TARGET mpi-primes AND cpu IN_LIST TREFOIL_TEST_DEVICES)
  trefoil_add_device_test(tools/mpi cpu ${here}/check-mpi $<TARGET_FILE:mpi-primes>)
  # Open MPI leaks. Its mpirun, which has no sanitizer, would open the driver to list GPUs.
  set_tests_properties(tools/mpi PROPERTIES
    ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0;HWLOC_COMPONENTS=-opencl")
endif()

# Debian has ocl-icd. CUDA's toolkit brings Khronos's loader.
find_file(TREFOIL_OTHER_LOADER libOpenCL.so.1 PATHS /usr/local/cuda/lib64 NO_DEFAULT_PATH)
if(TREFOIL_OTHER_LOADER)
  foreach(program IN ITEMS api_platform api_process faults_neighbours programs_build)
    trefoil_add_device_test(tools/other-loader/${program} cpu
      env LD_PRELOAD=${TREFOIL_OTHER_LOADER} $<TARGET_FILE:test_${program}>)
  endforeach()
endif()
if(TREFOIL_SANITIZE STREQUAL thread) # It limits the size of files, and the sanitizer writes one.
  set_tests_properties(tools/cc PROPERTIES DISABLED TRUE)
endif()
