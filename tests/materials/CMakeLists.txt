add_library(tracer_texture_fixture STATIC texture_fixture.c ../import/load_fixture.c)
target_include_directories(tracer_texture_fixture SYSTEM PRIVATE ${DEFLATE_INCLUDE_DIR})
target_link_libraries(tracer_texture_fixture PUBLIC tracer_render_fixture PRIVATE ${DEFLATE_LIBRARY})

foreach(name extensions files lights materials textures)
  tracer_add_test(materials_${name} test_${name}.c)
  target_link_libraries(test_materials_${name} PRIVATE tracer_texture_fixture)
endforeach()
