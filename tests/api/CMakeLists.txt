tracer_add_test(library test_library.c)
target_link_libraries(test_library PRIVATE tracer_api tracer_render_fixture)

add_test(NAME library_exports COMMAND sh -c
  "nm -D --defined-only \"$0\" | awk '{print $3}' | sort >exported
   grep -v ^typedef \"$1\" | grep -oE 'tracer_[a-z_]+[(]' | tr -d '(' | sort | diff - exported"
  $<TARGET_FILE:libtracer> ${PROJECT_SOURCE_DIR}/include/tracer.h)

tracer_add_test(scene_editing test_scene_editing.c)
target_link_libraries(test_scene_editing PRIVATE tracer_api tracer_render_fixture)

tracer_add_test(scene_building test_scene_building.c)
target_link_libraries(test_scene_building PRIVATE tracer_api tracer_render_fixture)

tracer_add_test(sequence test_sequence.c)
target_link_libraries(test_sequence PRIVATE tracer_cli_fixture)
add_dependencies(test_sequence tracer)
