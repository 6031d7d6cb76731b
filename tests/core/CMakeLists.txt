foreach(name cgroup numbers tiles)
  tracer_add_test(core_${name} test_${name}.c)
endforeach()
foreach(name lights materials)
  tracer_add_test(core_${name} test_${name}.c chi_square.c)
endforeach()
tracer_add_test(core_layered test_layered.c chi_square.c ../import/load_fixture.c)

tracer_add_test(core_modules test_modules.c)
target_link_libraries(test_core_modules PRIVATE tracer_cli_fixture)
target_compile_definitions(test_core_modules PRIVATE
  TRACER_HAS_MPI=$<BOOL:${TRACER_HAS_MPI}> TRACER_HAS_WINDOW=$<BOOL:${TRACER_HAS_WINDOW}>)
add_dependencies(test_core_modules tracer)
