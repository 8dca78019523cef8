# Imported targets for Mesa's libraries, which it does not install.

set(TREFOIL_HARDWARE_DRIVERS auto CACHE STRING
  "Mesa's hardware drivers to build in: auto, or a list of its names for them, which may be empty")
string(REPLACE "," ";" mesa_hardware_drivers "${TREFOIL_HARDWARE_DRIVERS}")
if(mesa_hardware_drivers STREQUAL auto AND CMAKE_BUILD_TYPE STREQUAL Debug)
  set(mesa_hardware_drivers "") # They would double the time to build a second Mesa.
elseif(mesa_hardware_drivers STREQUAL auto)
  set(mesa_hardware_drivers radeonsi)
  # Mesa builds iris only with all of these installed.
  pkg_check_modules(iris_needs QUIET libclc expat)
  if(iris_needs_FOUND AND NOT translator_source AND NOT spirv_tools_source)
    list(APPEND mesa_hardware_drivers iris)
  endif()
endif()
message(STATUS "Mesa's hardware drivers: ${mesa_hardware_drivers}")

if(CMAKE_BUILD_TYPE STREQUAL Debug)
  trefoil_build_dependency(mesa mesa-checked ${mesa_hardware_drivers})
else()
  trefoil_build_dependency(mesa mesa ${mesa_hardware_drivers})
endif()

# Mesa's headers depend on the definitions that it was compiled with.
execute_process(
  COMMAND ninja -C ${mesa_build} -t commands -s src/compiler/nir/libnir.a.p/nir.c.o
  OUTPUT_VARIABLE mesa_definitions COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(mesa_definitions UNIX_COMMAND "${mesa_definitions}")
list(FILTER mesa_definitions INCLUDE REGEX "^-D")
list(FILTER mesa_definitions EXCLUDE REGEX "^-DPACKAGE_BUGREPORT")

file(STRINGS ${mesa_build}/built-targets mesa_archives)
separate_arguments(mesa_archives)
list(TRANSFORM mesa_archives PREPEND ${mesa_build}/)
# Libraries that stand in for the kernel's half of a driver, so that tests need no card.
set(mesa_drm_shims ${mesa_archives})
list(FILTER mesa_drm_shims INCLUDE REGEX "_drm_shim\\.so$")
list(FILTER mesa_archives INCLUDE REGEX "\\.a$")

# The system's libraries that its drivers need, as it found them.
file(READ ${mesa_build}/meson-info/intro-dependencies.json found)
string(REGEX MATCHALL "/[^\"]*/lib(drm|elf|expat)[a-z_]*\\.(a|so)" mesa_driver_libraries "${found}")
list(REMOVE_DUPLICATES mesa_driver_libraries)

# Makes a target of the archives whose paths match a pattern.
function(trefoil_mesa_library target pattern)
  list(FILTER mesa_archives INCLUDE REGEX "/src/(${pattern})/[^.]*\\.a$")
  add_library(${target} INTERFACE IMPORTED)
  target_link_libraries(${target} INTERFACE ${mesa_archives} ${ARGN})
endfunction()

trefoil_mesa_library(mesa_util "util|c11" PkgConfig::compression Threads::Threads m ${CMAKE_DL_LIBS})
trefoil_mesa_library(mesa_nir "compiler|util|c11" mesa_util)
if(-DHAVE_SPIRV_TOOLS IN_LIST mesa_definitions)
  target_link_libraries(mesa_nir INTERFACE spirv_tools stdc++)
endif()
trefoil_mesa_library(mesa_gallium "gallium/auxiliary" mesa_util)
# A hardware driver is many archives, which call each other in no order.
add_library(mesa_drivers INTERFACE IMPORTED)
target_link_libraries(mesa_drivers INTERFACE
  "$<LINK_GROUP:RESCAN,${mesa_archives};${mesa_driver_libraries}>" mesa_util llvm spirv_tools)
target_compile_options(mesa_util INTERFACE ${mesa_definitions})
# Mesa's include folder also supplies the OpenCL headers, newer than the distribution's.
target_include_directories(opencl_application SYSTEM INTERFACE ${mesa_source}/include)
foreach(folder IN ITEMS include src src/compiler src/compiler/nir src/gallium/include
    src/gallium/auxiliary src/util/format)
  foreach(root IN ITEMS ${mesa_source} ${mesa_build})
    if(EXISTS ${root}/${folder})
      target_include_directories(mesa_util INTERFACE ${root}/${folder})
    endif()
  endforeach()
endforeach()
