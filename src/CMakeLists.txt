add_link_options(LINKER:--exclude-libs,ALL)
add_subdirectory(util)
add_subdirectory(compile_server)
add_subdirectory(compiler)
