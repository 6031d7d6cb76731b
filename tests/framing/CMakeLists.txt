foreach(name shadow_catcher framing view_settings animation)
  tracer_add_test(framing_${name} test_${name}.c ../import/load_fixture.c)
  target_link_libraries(test_framing_${name} PRIVATE tracer_render_fixture)
endforeach()
