foreach(subject instances motion_blur cylinders media)
  tracer_add_test(shapes_${subject} test_${subject}.c)
  target_link_libraries(test_shapes_${subject} PRIVATE tracer_render_fixture)
endforeach()

foreach(subject objects include)
  tracer_add_test(shapes_${subject} test_${subject}.c ../import/load_fixture.c)
endforeach()
target_link_libraries(test_shapes_objects PRIVATE tracer_render_fixture)
