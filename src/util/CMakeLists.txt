file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*)
file(SHA256 ${TREFOIL_LIBCLC} libclc_hash)
string(SHA256 salt "${mesa_build} ${translator_build} ${spirv_tools_build} ${libclc_hash}")
add_custom_command(
  OUTPUT build_id.stamp BYPRODUCTS build_id.c
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}/src -DSALT=${salt}
    -DVERSION=${PROJECT_VERSION} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_id.c
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildId.cmake
  COMMAND ${CMAKE_COMMAND} -E touch build_id.stamp
  DEPENDS ${all_sources}
  COMMENT "Hashing the sources")

add_library(tf_util STATIC tf_debug.c tf_host_alloc.c tf_host_copy.c tf_install.c tf_pool.c
  tf_stats.c tf_text.c tf_timeline.c tf_trace.c tf_trace_file.c
  tf_thread.c tf_topology.c build_id.c build_id.stamp)
target_include_directories(tf_util PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(tf_util PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_NO_EXTENSION_PROTOTYPES
  CL_ENABLE_BETA_EXTENSIONS
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)
target_link_libraries(tf_util PUBLIC mesa_util)
