# It holds the driver itself. The program lies beside the compile server, and bin has a link to it.
add_executable(trefoil-cc arguments.c build.c files.c listing.c main.c)
target_link_libraries(trefoil-cc PRIVATE tf_library)
set_target_properties(trefoil-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TREFOIL_PRIVATE_DIR})
add_dependencies(trefoil-cc trefoil-compile-server)
add_custom_command(TARGET trefoil-cc POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../lib/trefoil/trefoil-cc
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/trefoil-cc)
# man looks there once bin is in PATH.
configure_file(trefoil-cc.1 ${PROJECT_BINARY_DIR}/share/man/man1/trefoil-cc.1 COPYONLY)
