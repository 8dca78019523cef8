# Writes the list of hardware drivers, with the macros by which Mesa's pipe loader learns of them.
set(names "")
set(macros "")
foreach(driver IN LISTS mesa_hardware_drivers)
  string(TOUPPER ${driver} upper)
  string(APPEND names " X(\"${driver}\")")
  string(APPEND macros "#define GALLIUM_${upper} 1\n")
endforeach()
if(mesa_hardware_drivers)
  string(APPEND macros "#define TF_HAS_MESA_HARDWARE 1\n")
endif()
file(CONFIGURE OUTPUT mesa_drivers.h CONTENT "${macros}#define TF_MESA_HARDWARE_DRIVERS(X)${names}\n")
include_directories(${CMAKE_CURRENT_BINARY_DIR})

add_library(tf_gallium_glue STATIC launch.c memory.c pipe.c render_nodes.c screen.c shader.c
  transfer.c views.c)
target_link_libraries(tf_gallium_glue PUBLIC tf_drivers mesa_gallium)

add_library(trefoil-mesa MODULE mesa/background.c mesa/hardware.c mesa/llvmpipe_pool.c
  mesa/module.c mesa/zink_spirv.c)
target_include_directories(trefoil-mesa PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(trefoil-mesa SYSTEM PRIVATE
  ${mesa_source}/src/gallium/drivers ${mesa_source}/src/gallium/winsys)
target_link_libraries(trefoil-mesa PRIVATE tf_compiler tf_upper_bound mesa_drivers)
target_link_options(trefoil-mesa PRIVATE ${no_undefined_symbols}
  LINKER:--wrap=atexit,--wrap=util_queue_init,--wrap=util_queue_destroy,--wrap=nir_to_spirv)
# These keep the drivers out of the application's environment, and their code in our cache.
target_sources(trefoil-mesa PRIVATE mesa/disk_cache.c mesa/settings.c)
target_link_options(trefoil-mesa PRIVATE
  LINKER:--wrap=getenv,--wrap=disk_cache_get,--wrap=disk_cache_put,--wrap=disk_cache_put_nocopy)
set_target_properties(trefoil-mesa PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${TREFOIL_PRIVATE_DIR} LINKER_LANGUAGE CXX)
