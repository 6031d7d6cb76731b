tracer_add_test(cpu_hits test_hits.c)

get_property(reports GLOBAL PROPERTY TRACER_VECTORISER_REPORTS)
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT TRACER_SANITIZE)
  foreach(report IN LISTS reports)
    get_filename_component(name ${report} NAME_WE)
    add_test(NAME vectorised_${name} COMMAND ${CMAKE_COMMAND} -DBINARY_DIR=${PROJECT_BINARY_DIR} -DREPORT=${report}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/check_vectorised.cmake)
  endforeach()
endif()
