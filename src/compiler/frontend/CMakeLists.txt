# The front end's half in the compile server.

# Clang's header of OpenCL C's types and macros, as a list of bytes.
file(GLOB built_in_header ${TREFOIL_LLVM_ROOT}/lib/clang/*/include/opencl-c-base.h)
list(GET built_in_header 0 built_in_header)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${built_in_header})
string(HEX "#pragma clang system_header\n" prefix)
file(READ ${built_in_header} bytes HEX)
string(REGEX REPLACE ".." "0x\\0," bytes ${prefix}${bytes})
file(CONFIGURE OUTPUT built_in_header.inc CONTENT "${bytes}\n")

add_library(tf_frontend STATIC declaration.c files.c reflect.c serve.c source.c spirv_check.c
  spirv_index.c tidy.c toolchain_clang.cpp toolchain_spirv.cpp)
target_include_directories(tf_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tf_frontend PRIVATE tf_compiler clang spirv_translator spirv_tools)
