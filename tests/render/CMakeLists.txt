add_library(tracer_render_fixture STATIC fixture.c scene_fixtures.c)
target_link_libraries(tracer_render_fixture PUBLIC tracer_test_support)

foreach(name camera daylight depth filters frame_params furnace geometry glass lights panes sampling scheduling)
  tracer_add_test(render_${name} test_${name}.c)
  target_link_libraries(test_render_${name} PRIVATE tracer_render_fixture)
endforeach()

# python3-numpy serves the system's interpreter, which need not be the first on the PATH.
find_program(TRACER_PYTHON python3 HINTS /usr/bin DOC "Python with NumPy, to compare images")
tracer_add_test(render_references test_references.c)
target_link_libraries(test_render_references PRIVATE tracer_render_fixture)
target_compile_definitions(test_render_references PRIVATE TRACER_PYTHON="${TRACER_PYTHON}")
set_tests_properties(render_references PROPERTIES LABELS slow COST 100)

if(TRACER_HAS_CUDA)
  tracer_add_test(render_multi_gpu test_multi_gpu.c)
  target_link_libraries(test_render_multi_gpu PRIVATE tracer_render_fixture CUDA::cudart_static)
  target_link_options(test_render_multi_gpu PRIVATE LINKER:--wrap=cudaEventSynchronize,--wrap=cudaMalloc)

  foreach(name pipeline gpu_upload)
    tracer_add_test(render_${name} test_${name}.c mock_cuda.c)
    target_include_directories(test_render_${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  endforeach()
endif()
