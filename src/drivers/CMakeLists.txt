# A driver has a part in the library, and a compiler in the compile server.
file(GLOB host_sources CONFIGURE_DEPENDS */*.c)
add_library(tf_drivers STATIC ${host_sources})
target_link_libraries(tf_drivers PUBLIC tf_compiler)

file(GLOB compiler_sources CONFIGURE_DEPENDS */compiler/*.c)
add_library(tf_driver_compilers STATIC ${compiler_sources})
target_link_libraries(tf_driver_compilers PUBLIC tf_nir llvm)
target_link_libraries(trefoil-compile-server PRIVATE tf_driver_compilers)
