# The front end's half in the compile server.

# Writes NAME.inc, a file's contents as a list of bytes.
function(trefoil_embed name path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
endfunction()

file(GLOB clang_header ${TREFOIL_LLVM_ROOT}/lib/clang/*/include/opencl-c-base.h)
trefoil_embed(clang_header ${clang_header})
trefoil_embed(prelude ${CMAKE_CURRENT_SOURCE_DIR}/prelude.cl)
trefoil_embed(long_long ${CMAKE_CURRENT_SOURCE_DIR}/long_long.cl)

add_library(tf_frontend STATIC addresses.c constant_casts.c conversions.c declaration.c fences.c files.c
  hints.c idle_code.c interfaces.c
  initializers.c cycles.c doubts.c layout.c lines.c structors.c variables.c link.c link_output.c
  pins.c reflect.c repair.c serve.c source.c spirv_check.c spirv_index.c spirv_tools.c tidy.c
  large_data.c long_long.c odd_layouts.c spirv_limits.c
  prelude.c serve_kernel.c slice.c
  toolchain_clang.cpp toolchain_translator.cpp wrap_ptx.c)
target_include_directories(tf_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tf_frontend PRIVATE tf_compiler tf_nir clang spirv_translator spirv_tools)
