cmake_minimum_required(VERSION 4.4)
project(tracer VERSION 0.1.0 DESCRIPTION "Path tracer for every core and GPU" LANGUAGES C)
include(GNUInstallDirs)

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "tracer needs GCC 13 or later, and ${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_VERSION}. "
    "Name another in CC and CXX, and delete ${PROJECT_BINARY_DIR}.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(TRACER_CUDA "Build the GPU back end if there is a CUDA toolkit" ON)
option(TRACER_WINDOW "Build the window if CSFML is installed" ON)
option(TRACER_TESTS "Build the tests if cmocka is installed" ON)
option(TRACER_WERROR "Treat warnings as errors" OFF)
set(TRACER_SANITIZE "" CACHE STRING "For -fsanitize, as address,undefined or thread")

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # for the shared library
include_directories(include src)
add_compile_definitions(_GNU_SOURCE TRACER_VERSION="${PROJECT_VERSION}")
# The floating-point flags let loops vectorise and keep their rounding the same everywhere.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-fno-math-errno;-fno-trapping-math;-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-semantic-interposition>"
  "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${TRACER_WERROR}>>:-Werror>")

# The kernels hold gcc's pragmas, and join conditions with & and | so as not to branch.
add_compile_options("$<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-unknown-pragmas;-Wno-bitwise-instead-of-logical>")

if(TRACER_SANITIZE)
  add_compile_options(-O1 -g1 -UNDEBUG -fsanitize=${TRACER_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TRACER_SANITIZE})
endif()

find_package(Threads REQUIRED)

include(cmake/CpuKernels.cmake)
include(cmake/CudaKernels.cmake)
include(cmake/Modules.cmake)
include(cmake/OpenExr.cmake)

add_subdirectory(src)
add_subdirectory(packaging)

if(TRACER_TESTS)
  find_path(CMOCKA_INCLUDE_DIR cmocka.h)
  find_library(CMOCKA_LIBRARY cmocka)
endif()
if(TRACER_TESTS AND CMOCKA_INCLUDE_DIR AND CMOCKA_LIBRARY)
  message(STATUS "Tests: on")
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
else()
  message(STATUS "Tests: off (needs TRACER_TESTS and libcmocka-dev)")
endif()
