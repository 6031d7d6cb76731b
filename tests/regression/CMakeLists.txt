foreach(name corpus every_feature light)
  tracer_add_test(regression_${name} test_${name}.c)
  target_link_libraries(test_regression_${name} PRIVATE tracer_render_fixture)
endforeach()
