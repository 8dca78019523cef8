# What `cmake --install` and the Debian package hold. Nothing in it names the build or the prefix,
# except the file that registers the driver.

# Builds all that is installed, and no tests.
add_custom_target(installed)
function(trefoil_install folder)
  install(TARGETS ${ARGN} DESTINATION ${folder})
  add_dependencies(installed ${ARGN})
endfunction()

trefoil_install(${CMAKE_INSTALL_LIBDIR} TrefoilOpenCL)
trefoil_install(${CMAKE_INSTALL_LIBDIR}/trefoil trefoil-compile-server trefoil-mesa trefoil-cc)
trefoil_install(${CMAKE_INSTALL_BINDIR} render-knot trefoil-bench)
file(RELATIVE_PATH cc_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
  ${CMAKE_INSTALL_FULL_LIBDIR}/trefoil/trefoil-cc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK ${cc_from_bin} ${PROJECT_BINARY_DIR}/links/trefoil-cc SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/links/trefoil-cc TYPE BIN)
install(FILES tools/cc/trefoil-cc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY include/trefoil TYPE INCLUDE)
set_target_properties(trefoil-compile-server trefoil-mesa PROPERTIES
  INSTALL_RPATH ${TREFOIL_LLVM_ROOT}/lib)

set(TREFOIL_ICD_DIR "" CACHE STRING "Where to install trefoil.icd, if not in the usual place")
configure_file(cmake/InstallIcd.cmake.in InstallIcd.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/InstallIcd.cmake)

# Each pair is a title, and a licence, a build folder or a packaged file: see collect-licences.
set(linked_in Trefoil ${PROJECT_SOURCE_DIR}/LICENSE Mesa ${mesa_build})
foreach(licence IN ITEMS MIT Apache-2.0 BSL-1.0 exceptions/Linux-Syscall-Note)
  list(APPEND linked_in "The licence ${licence}" ${mesa_source}/licenses/${licence})
endforeach()
if(mesa_driver_libraries MATCHES "([^;]*)/libdrm\\.a")
  list(APPEND linked_in libdrm ${CMAKE_MATCH_1})
endif()
if(translator_source)
  list(APPEND linked_in SPIRV-LLVM-Translator ${translator_build})
endif()
if(spirv_tools_source)
  list(APPEND linked_in SPIRV-Tools ${spirv_tools_build})
else()
  list(APPEND linked_in SPIRV-Tools ${packaged_spirv_tools_INCLUDEDIR}/spirv-tools/libspirv.h)
endif()
list(APPEND linked_in libclc ${TREFOIL_LIBCLC} "LLVM and Clang" ${TREFOIL_LLVM_ROOT}/bin/llvm-config)
add_custom_command(OUTPUT copyright
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/collect-licences copyright ${linked_in}
  DEPENDS scripts/collect-licences LICENSE
  COMMENT "Collecting the licences" VERBATIM)
add_custom_target(licences ALL DEPENDS copyright)
add_dependencies(installed licences)

set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/trefoil)
install(FILES README.md CHANGELOG.md LICENSE ${PROJECT_BINARY_DIR}/copyright DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents}
  PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME trefoil)
set(CPACK_PACKAGE_CONTACT "The Trefoil authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver for processors and GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Trefoil compiles OpenCL C and SPIR-V for the processor, for NVIDIA's
GPUs, and for those that Mesa or Vulkan drives. It is not certified by Khronos.")
set(CPACK_SET_DESTDIR ON) # trefoil.icd lies outside the prefix.
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# On Debian 12 the search path leads that to a link in the development package, which it ignores.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${llvm_major})
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
# Zink opens the first at run time, and the second has the names of AMD's cards.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, libdrm-common")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS clinfo)
include(CPack)
