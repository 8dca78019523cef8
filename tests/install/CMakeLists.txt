# Checks of what is installed. check-fresh-system needs root and a mirror, so it is not among them.
if(TREFOIL_SANITIZE)
  return()
endif()
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME install/prefix COMMAND ${here}/check-prefix ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
add_test(NAME install/package COMMAND ${here}/check-package ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
# Both write the manifest.
set_tests_properties(install/prefix install/package PROPERTIES RESOURCE_LOCK install)
