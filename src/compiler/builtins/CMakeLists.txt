# Built-in functions in OpenCL C. Every .cl file here is compiled; builtin.h says how to add one.
add_executable(bitcode-to-spirv bitcode_to_spirv.cpp)
target_link_libraries(bitcode-to-spirv PRIVATE spirv_translator)
set_target_properties(bitcode-to-spirv PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)

# Any further arguments are options for Clang.
macro(add_builtin_module name source)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  # NIR does the optimising: LLVM's optimiser makes IR that the translator refuses.
  add_custom_command(OUTPUT ${module} BYPRODUCTS ${name}.bc
    COMMAND ${TREFOIL_LLVM_ROOT}/bin/clang --target=spir64 -cl-std=CL1.2 -O0 -Xclang
      -disable-O0-optnone -ffp-contract=off -Wall -Werror ${ARGN} -emit-llvm -c ${source}
      -o ${name}.bc
    COMMAND bitcode-to-spirv ${name}.bc ${module}
    DEPENDS ${source} ${headers} bitcode-to-spirv
    COMMENT "Compiling the built-ins of ${name}")
  list(APPEND modules ${module})
endmacro()

file(GLOB sources CONFIGURE_DEPENDS *.cl)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_builtin_module(${name} ${source})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS math/*.cl)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_builtin_module(${name}-float ${source} -DPRECISION=32 -cl-single-precision-constant)
  add_builtin_module(${name}-double ${source} -DPRECISION=64)
endforeach()

add_custom_target(builtin_modules DEPENDS ${modules})
set(builtin_modules ${modules} PARENT_SCOPE)
