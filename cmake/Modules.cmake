# tracer_add_module(LIBRARY NAME FILES...) builds the target tracer_NAME_module, the file tracer-NAME.so,
# which LIBRARY loads on demand: see src/util/module.h.

file(RELATIVE_PATH TRACER_MODULES_FROM_PROGRAM
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tracer)

function(tracer_add_module library name)
  set(module tracer_${name}_module)
  add_library(${module} MODULE ${ARGN})
  target_link_libraries(${module} PRIVATE tracer_util)
  target_link_options(${module} PRIVATE LINKER:--no-undefined
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/module.map)
  # The installed module keeps the path of a library that is not the system's, as a cluster's MPI.
  set_target_properties(${module} PROPERTIES PREFIX "" OUTPUT_NAME tracer-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(${library} ${module})
  install(TARGETS ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tracer)
endfunction()
