add_library(tf_gallium_glue STATIC launch.c memory.c pipe.c screen.c transfer.c views.c)
target_link_libraries(tf_gallium_glue PUBLIC tf_drivers mesa_gallium)

add_library(trefoil-mesa MODULE mesa/background.c mesa/llvmpipe_pool.c mesa/module.c
  mesa/zink_spirv.c)
target_include_directories(trefoil-mesa PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(trefoil-mesa PRIVATE mesa_drivers)
target_link_options(trefoil-mesa PRIVATE ${no_undefined_symbols}
  LINKER:--wrap=atexit,--wrap=util_queue_init,--wrap=util_queue_destroy,--wrap=nir_to_spirv)
set_target_properties(trefoil-mesa PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${TREFOIL_PRIVATE_DIR} LINKER_LANGUAGE CXX)
