add_library(tracer_test_written STATIC output_readers.c)
target_include_directories(tracer_test_written SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(tracer_test_written PUBLIC tracer_test_support)

foreach(name csv deflate image atomic_file trajectory warning_log)
  tracer_add_test(${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE tracer_test_written)
endforeach()
target_include_directories(test_deflate SYSTEM PRIVATE ${DEFLATE_INCLUDE_DIR})
