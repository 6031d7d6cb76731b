tracer_add_test(models_ply test_ply_looks.c ../input/loading.c)

if(TRACER_HAS_ASSIMP)
  foreach(subject collada corpus gltf obj stl)
    tracer_add_test(models_${subject} test_${subject}.c ../input/loading.c)
  endforeach()
  tracer_add_test(models_pictures test_pictures.c)
  target_link_libraries(test_models_pictures PRIVATE tracer_render_fixture)
else()
  add_test(NAME models_assimp
    COMMAND ${CMAKE_COMMAND} -E echo "SKIP: models other than PLY need libassimp-dev and libjansson-dev")
endif()
