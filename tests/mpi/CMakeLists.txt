tracer_add_test(ranks test_ranks.c)
target_link_libraries(test_ranks PRIVATE tracer_cli_fixture)
target_compile_definitions(test_ranks PRIVATE TRACER_HAS_MPI=$<BOOL:${TRACER_HAS_MPI}>)
add_dependencies(test_ranks tracer)
set_tests_properties(ranks PROPERTIES LABELS slow COST 50) # MPI itself leaks, so not for the sanitizers

if(TRACER_HAS_MPI)
  add_executable(mpi_parent mpi_parent.c)
  target_link_libraries(mpi_parent PRIVATE MPI::MPI_C)
  add_dependencies(test_ranks mpi_parent)
endif()

tracer_add_test(ranks_counter_message test_counter_message.c)
