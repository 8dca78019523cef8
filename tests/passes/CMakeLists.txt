# Each pass's contract, checked on a small shader without a device.
add_library(pass_fixture STATIC support/shader.c)
target_include_directories(pass_fixture PUBLIC support)
target_link_libraries(pass_fixture PUBLIC test_runner tf_nir)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(test_passes_${name} ${source})
  target_link_libraries(test_passes_${name} pass_fixture)
  set_target_properties(test_passes_${name} PROPERTIES LINKER_LANGUAGE CXX)
  add_test(NAME passes/${name} COMMAND test_passes_${name})
endforeach()
