add_library(tf_server_client STATIC client.c spawn.c wire.c)
target_link_libraries(tf_server_client PUBLIC tf_util)

# src/compiler adds the libraries that hold the request handlers.
add_executable(trefoil-compile-server server.c guard.c wire.c)
target_link_libraries(trefoil-compile-server PRIVATE tf_util)
set_target_properties(trefoil-compile-server PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${TREFOIL_PRIVATE_DIR} LINKER_LANGUAGE CXX)
if(TREFOIL_STATIC_LLVM)
  set_target_properties(trefoil-compile-server PROPERTIES STATIC_LLVM ON)
  # Relocating LLVM's tables would double the time to start.
  target_link_options(trefoil-compile-server PRIVATE -no-pie)
endif()
