# A project of its own, built against an installed tracer.
cmake_minimum_required(VERSION 4.4)
project(tracer_examples LANGUAGES C)

set(CMAKE_C_STANDARD 23)
find_package(tracer REQUIRED)

foreach(example first_render bouncing_balls)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE tracer::tracer)
endforeach()
