# Builds with sanitizers; docs/testing.md describes them.
set(TREFOIL_SANITIZE "" CACHE STRING
  "address (with leaks, undefined behaviour and the fuzzers), thread, or nothing")

if(NOT TREFOIL_SANITIZE)
  # A sanitizer's functions come from the program, so with one this cannot be asked of a library.
  set(no_undefined_symbols LINKER:--no-undefined)
  return()
endif()

set(flags -O1 -gline-tables-only -fno-omit-frame-pointer
  -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer-ignorelist.txt)
if(TREFOIL_SANITIZE STREQUAL address)
  # Neither kernels nor LLVM's classes have the type records that two of the checks read.
  # Mesa's macros add zero to the null pointer of an empty array.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=function,vptr,pointer-overflow)
  add_compile_options(${flags} ${sanitizers})
elseif(TREFOIL_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
  # The compilers run on one thread of a process of their own.
  set(compilers tf_frontend tf_nir tf_nir_passes tf_upper_bound tf_driver_compilers)
  add_compile_options(
    "$<$<NOT:$<IN_LIST:$<TARGET_PROPERTY:NAME>,${compilers}>>:${flags};${sanitizers}>")
else()
  message(FATAL_ERROR "TREFOIL_SANITIZE is neither address nor thread.")
endif()
add_link_options(${sanitizers})
add_library(sanitizer_options OBJECT tests/support/sanitizer_options.c)
target_compile_definitions(sanitizer_options PRIVATE _GNU_SOURCE)
link_libraries(sanitizer_options)
