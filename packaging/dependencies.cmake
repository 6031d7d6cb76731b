# Run by CPack on the staged files. The libraries of the program and libtracer become the package's
# Depends, and those of the modules, which are loaded on demand, its Recommends.
cmake_minimum_required(VERSION 4.4)

file(GLOB_RECURSE required ${CPACK_TEMPORARY_DIRECTORY}/tracer ${CPACK_TEMPORARY_DIRECTORY}/libtracer.so.*.*.*)
list(FILTER required EXCLUDE REGEX "/completions/tracer$")
file(GLOB_RECURSE modules ${CPACK_TEMPORARY_DIRECTORY}/tracer-*.so)

file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "") # dpkg-shlibdeps requires the file
execute_process(COMMAND dpkg-shlibdeps --ignore-missing-info --warnings=0 -O ${required} -dRecommends ${modules}
  WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY} OUTPUT_VARIABLE fields COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCH "shlibs:Depends=([^\n]+)" match "${fields}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
if(fields MATCHES "shlibs:Recommends=([^\n]+)")
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", ${CMAKE_MATCH_1}")
endif()
