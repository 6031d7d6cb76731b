add_library(tracer_cli_fixture STATIC cli_fixture.c)
target_link_libraries(tracer_cli_fixture PUBLIC tracer_test_written)

foreach(suite checkpoint_format checkpoints commands denoising frames interrupt output_safety outputs scene_options simulation usage videos)
  tracer_add_test(cli_${suite} test_${suite}.c)
  target_link_libraries(test_cli_${suite} PRIVATE tracer_cli_fixture)
  add_dependencies(test_cli_${suite} tracer)
endforeach()
target_compile_definitions(test_cli_denoising PRIVATE
  TRACER_HAS_DENOISER=$<BOOL:${TRACER_HAS_DENOISER}>)

tracer_add_test(cli_playback test_playback.c ${PROJECT_SOURCE_DIR}/src/viewer/playback.c)
