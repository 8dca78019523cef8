add_executable(render-knot render_knot.c png.c)
target_link_libraries(render-knot PRIVATE opencl_application PkgConfig::compression)
# The assembler searches this path for the OpenCL C that it embeds.
target_include_directories(render-knot PRIVATE .)
set_source_files_properties(render_knot.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/render_knot.cl)

pkg_check_modules(mpi QUIET IMPORTED_TARGET ompi-c)
if(mpi_FOUND)
  add_executable(mpi-primes mpi_primes.c)
  target_link_libraries(mpi-primes PRIVATE opencl_application PkgConfig::mpi)
  # Not among the programs that a bundle takes, which would then need MPI.
  set_target_properties(mpi-primes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
