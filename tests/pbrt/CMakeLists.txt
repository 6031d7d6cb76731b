foreach(name geometry lights materials media)
  tracer_add_test(pbrt_${name} test_${name}.c pbrt_fixture.c ../materials/texture_fixture.c)
  target_link_libraries(test_pbrt_${name} PRIVATE tracer_render_fixture)
endforeach()

tracer_add_test(pbrt_files test_files.c ../import/load_fixture.c)
