set(TREFOIL_TEST_DEVICES llvmpipe zink CACHE STRING "Drivers that the tests run on, one by one")

add_library(test_runner STATIC support/test.c)
target_include_directories(test_runner PUBLIC support)
add_library(test_fixture STATIC support/fixture.c)
target_link_libraries(test_fixture PUBLIC test_runner opencl_application)

# Adds a CTest test that sees Trefoil alone, with the given TREFOIL_DEVICES and a private cache.
function(trefoil_add_device_test name devices)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT_MODIFICATION
    "OCL_ICD_VENDORS=set:${PROJECT_BINARY_DIR}/icd/;OCL_ICD_FILENAMES=unset:;\
TREFOIL_DEVICES=set:${devices};XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/test-cache")
endfunction()

# Each C file in these folders is a test program that uses the driver through the ICD loader.
foreach(folder IN ITEMS api kernels programs)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(test_${folder}_${name} ${source})
    target_link_libraries(test_${folder}_${name} test_fixture)
    foreach(device IN LISTS TREFOIL_TEST_DEVICES)
      trefoil_add_device_test(${folder}/${name}/${device} ${device} test_${folder}_${name})
    endforeach()
  endforeach()
endforeach()
file(COPY programs/samples DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_subdirectory(tools)

add_subdirectory(passes)
