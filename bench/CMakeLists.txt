file(GLOB case_sources CONFIGURE_DEPENDS kernels/*.c runtime/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cl)

add_executable(trefoil-bench main.c cases.c child.c job.c session.c timing.c ${case_sources})
target_link_libraries(trefoil-bench PRIVATE opencl_application)
# The assembler searches this path too, for the OpenCL C that it embeds.
target_include_directories(trefoil-bench PRIVATE .)
set_source_files_properties(${case_sources} PROPERTIES OBJECT_DEPENDS "${kernel_sources}")

configure_file(compare.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/trefoil-compare COPYONLY)
