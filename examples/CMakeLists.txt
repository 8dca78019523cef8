add_executable(render-knot render_knot.c png.c)
target_link_libraries(render-knot PRIVATE opencl_application PkgConfig::compression)
# The assembler searches this path for the OpenCL C that it embeds.
target_include_directories(render-knot PRIVATE .)
set_source_files_properties(render_knot.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/render_knot.cl)
