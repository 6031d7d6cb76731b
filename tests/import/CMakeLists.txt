foreach(name scene_text scene_errors geometry ply xyz spectrum mitsuba_xml simulations initial_conditions)
  tracer_add_test(import_${name} test_${name}.c load_fixture.c)
endforeach()

tracer_add_test(import_files test_files.c load_fixture.c
  ${PROJECT_SOURCE_DIR}/src/cli/sigbus_handler.c)
add_dependencies(test_import_files tracer)
