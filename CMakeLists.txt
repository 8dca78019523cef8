cmake_minimum_required(VERSION 3.25)

set(TREFOIL_LLVM_ROOT /usr/lib/llvm-19 CACHE PATH "Installation of LLVM and Clang")
# Mesa's headers are configured for the compiler that built Mesa.
if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  if(NOT EXISTS ${TREFOIL_LLVM_ROOT}/bin/clang)
    message(FATAL_ERROR "No Clang in ${TREFOIL_LLVM_ROOT}: run scripts/install-packages first.")
  endif()
  set(CMAKE_C_COMPILER ${TREFOIL_LLVM_ROOT}/bin/clang)
  set(CMAKE_CXX_COMPILER ${TREFOIL_LLVM_ROOT}/bin/clang++)
endif()

project(Trefoil VERSION 0.5.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug also checks Mesa's assertions and NIR" FORCE)
endif()
option(TREFOIL_WERROR "Treat compiler warnings as errors" OFF)
option(TREFOIL_STATIC_LLVM "Link LLVM and Clang into the compile server, which then starts sooner" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TREFOIL_WERROR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

# The library finds its compile server and its module in this folder beside itself.
set(TREFOIL_PRIVATE_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/trefoil)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Dependencies)
include(Sanitizers)

set(CMAKE_STRIP ${PROJECT_SOURCE_DIR}/scripts/strip) # For `cmake --install --strip` and packages.

enable_testing()
foreach(folder IN ITEMS src icd tools/cc examples bench tests)
  add_subdirectory(${folder})
endforeach()
include(Install)
