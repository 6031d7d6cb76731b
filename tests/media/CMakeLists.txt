foreach(name transport grids subsurface)
  tracer_add_test(media_${name} test_${name}.c media_fixture.c)
  target_link_libraries(test_media_${name} PRIVATE tracer_render_fixture)
endforeach()

tracer_add_test(media_phase test_phase.c ../core/chi_square.c)

tracer_add_test(media_files test_files.c media_fixture.c ../import/load_fixture.c)
target_compile_definitions(test_media_files PRIVATE TRACER_HAS_NANOVDB=$<BOOL:${TRACER_HAS_NANOVDB}>)

tracer_add_test(media_api test_api.c media_fixture.c)
target_link_libraries(test_media_api PRIVATE tracer_api tracer_render_fixture)
