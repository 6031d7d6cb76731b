add_library(tracer_test_support STATIC files.c locale.c test_image.c process.c support.c)
target_include_directories(tracer_test_support PUBLIC .. ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(tracer_test_support PUBLIC
  TRACER_PROGRAM="${PROJECT_BINARY_DIR}/tracer"
  TRACER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_definitions(tracer_test_support PRIVATE
  TRACER_HAS_ASSIMP=$<BOOL:${TRACER_HAS_ASSIMP}>)
target_link_libraries(tracer_test_support PUBLIC
  ${CMOCKA_LIBRARY} tracer_window tracer_api)
