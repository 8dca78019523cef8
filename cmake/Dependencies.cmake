# Imported targets for what Trefoil links. Those built from source come from a cache outside the
# checkout, which scripts/build-dependency fills on first use.

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(compression REQUIRED IMPORTED_TARGET zlib libzstd)
find_file(TREFOIL_LIBCLC spirv64-mesa3d-.spv PATHS /usr/lib/clc /usr/share/clc REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  scripts/build-dependency scripts/pins cmake/mesa-archives.txt cmake/mesa-unused.txt)
set(TREFOIL_TARBALLS "" CACHE FILEPATH
  "A pinned tarball, or a folder of them, to build from; then nothing is downloaded")

# Sets <prefix>_build and <prefix>_source to the folders of a built dependency. Any further
# arguments go to the script.
function(trefoil_build_dependency prefix name)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env TREFOIL_LLVM_ROOT=${TREFOIL_LLVM_ROOT}
      TREFOIL_TARBALLS=${TREFOIL_TARBALLS}
      ${PROJECT_SOURCE_DIR}/scripts/build-dependency ${name} ${ARGN}
    OUTPUT_VARIABLE folders OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" folders "${folders}")
  list(GET folders 0 build)
  list(GET folders 1 source)
  set(${prefix}_build ${build} PARENT_SCOPE)
  set(${prefix}_source ${source} PARENT_SCOPE)
endfunction()

# Programs that reach a driver through the ICD loader: tests, examples and benchmarks.
add_library(opencl_application INTERFACE)
target_link_libraries(opencl_application INTERFACE OpenCL::OpenCL Threads::Threads m)
target_compile_definitions(opencl_application INTERFACE
  _GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_ENABLE_BETA_EXTENSIONS)
target_include_directories(opencl_application INTERFACE ${PROJECT_SOURCE_DIR}/include)

# A program with the property STATIC_LLVM gets its own copy of both.
set(wants_static $<BOOL:$<TARGET_PROPERTY:STATIC_LLVM>>)
add_library(static_llvm INTERFACE IMPORTED)
file(GLOB archives ${TREFOIL_LLVM_ROOT}/lib/libLLVM*.a ${TREFOIL_LLVM_ROOT}/lib/libclang*.a)
target_link_libraries(static_llvm INTERFACE "$<LINK_GROUP:RESCAN,${archives}>" z zstd)

add_library(llvm INTERFACE IMPORTED)
find_library(TREFOIL_LLVM_LIBRARY LLVM PATHS ${TREFOIL_LLVM_ROOT}/lib NO_DEFAULT_PATH REQUIRED)
target_link_libraries(llvm INTERFACE $<IF:${wants_static},static_llvm,${TREFOIL_LLVM_LIBRARY}>)
target_include_directories(llvm INTERFACE ${TREFOIL_LLVM_ROOT}/include)

add_library(clang INTERFACE IMPORTED)
find_library(TREFOIL_CLANG_LIBRARY clang-cpp PATHS ${TREFOIL_LLVM_ROOT}/lib NO_DEFAULT_PATH REQUIRED)
target_link_libraries(clang INTERFACE $<$<NOT:${wants_static}>:${TREFOIL_CLANG_LIBRARY}> llvm)

execute_process(COMMAND ${TREFOIL_LLVM_ROOT}/bin/llvm-config --version
  OUTPUT_VARIABLE llvm_version COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})

# These two come from the distribution if it has a fitting version.
add_library(spirv_translator INTERFACE IMPORTED)
pkg_check_modules(packaged_translator QUIET IMPORTED_TARGET LLVMSPIRVLib)
if(packaged_translator_VERSION MATCHES "^${llvm_major}\\.")
  set(TREFOIL_STATIC_LLVM OFF) # That translator loads the shared LLVM, and one process takes only one.
  set(translator_build ${packaged_translator_VERSION})
  find_path(TREFOIL_TRANSLATOR_HEADERS LLVMSPIRVLib.h HINTS ${packaged_translator_INCLUDEDIR}
    PATH_SUFFIXES LLVMSPIRVLib REQUIRED)
  target_link_libraries(spirv_translator INTERFACE PkgConfig::packaged_translator llvm)
  target_include_directories(spirv_translator INTERFACE ${TREFOIL_TRANSLATOR_HEADERS})
else()
  trefoil_build_dependency(translator translator)
  target_link_libraries(spirv_translator INTERFACE
    ${translator_build}/lib/SPIRV/libLLVMSPIRVLib.a llvm)
  target_include_directories(spirv_translator INTERFACE ${translator_source}/include)
endif()

add_library(spirv_tools INTERFACE IMPORTED)
pkg_check_modules(packaged_spirv_tools QUIET IMPORTED_TARGET SPIRV-Tools>=2025.1)
if(packaged_spirv_tools_FOUND)
  set(spirv_tools_build ${packaged_spirv_tools_VERSION})
  target_link_libraries(spirv_tools INTERFACE PkgConfig::packaged_spirv_tools)
else()
  trefoil_build_dependency(spirv_tools spirv-tools)
  target_link_libraries(spirv_tools INTERFACE ${spirv_tools_build}/source/libSPIRV-Tools.a)
  target_include_directories(spirv_tools INTERFACE ${spirv_tools_source}/include)
endif()

include(Mesa)
