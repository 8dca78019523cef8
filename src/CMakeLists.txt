# A sanitizer's runtime is an archive too, and its malloc must serve the whole process.
if(NOT TREFOIL_SANITIZE)
  add_link_options(LINKER:--exclude-libs,ALL)
else()
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>:LINKER:--exclude-libs=ALL>)
endif()
add_subdirectory(util)
add_subdirectory(compile_server)
add_subdirectory(compiler)
add_subdirectory(drivers)
add_subdirectory(gallium_glue)

file(GLOB library_sources CONFIGURE_DEPENDS api/*.c core/*.c)
set(exports ${PROJECT_SOURCE_DIR}/icd/exports.map)
# trefoil-cc holds the same objects.
add_library(tf_library OBJECT ${library_sources})
target_link_libraries(tf_library PUBLIC tf_compiler tf_gallium_glue)
add_library(TrefoilOpenCL MODULE)
target_link_libraries(TrefoilOpenCL PRIVATE tf_library)
# -Bsymbolic keeps our cl* names from binding to the loader's. Our threads outlive any dlclose.
target_link_options(TrefoilOpenCL PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic
  ${no_undefined_symbols} LINKER:-z,nodelete)
set_target_properties(TrefoilOpenCL PROPERTIES LINK_DEPENDS ${exports})
add_dependencies(TrefoilOpenCL trefoil-mesa trefoil-compile-server)
