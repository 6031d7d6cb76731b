# Sets TRACER_HAS_CUDA, in CMake and in C, and TRACER_NVCC_FLAGS for CMAKE_CUDA_ARCHITECTURES.

set(TRACER_MAXRREGCOUNT "" CACHE STRING "Most registers for a GPU thread (default: 64)")

find_program(NVCC_PROGRAM nvcc)
if(NOT TRACER_CUDA OR NOT (NVCC_PROGRAM OR CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
  message(STATUS "CUDA: off (needs TRACER_CUDA and nvcc on the PATH)")
  return()
endif()

# CUDA 13.0 takes no g++ later than 15. CUDAHOSTCXX overrides this choice.
find_program(CMAKE_CUDA_HOST_COMPILER NAMES g++-15 g++-14 g++-13 g++-12 g++)

set(requested_architectures ${CMAKE_CUDA_ARCHITECTURES} $ENV{CUDAARCHS})
if(NOT requested_architectures)
  set(CMAKE_CUDA_ARCHITECTURES OFF) # keeps nvcc's default out of the cache
endif()
set(CMAKE_CUDA_STANDARD 17) # 20 changes CUB's host code, so try it on a GPU first
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

if(NOT requested_architectures)
  # The list is cached, so that a host with no GPU keeps building for the one that shares the directory.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE supported)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE present ERROR_QUIET TIMEOUT 20)
  string(REGEX MATCHALL "[0-9]+" supported "${supported}")
  string(REGEX MATCHALL "[0-9]+[.][0-9]" present "${present}")
  list(TRANSFORM present REPLACE "[.]" "")
  list(JOIN supported "|" supported_pattern)
  list(FILTER present INCLUDE REGEX "^(${supported_pattern})$")
  list(APPEND present ${TRACER_DETECTED_ARCHITECTURES})
  list(REMOVE_DUPLICATES present)
  set(TRACER_DETECTED_ARCHITECTURES "${present}" CACHE INTERNAL "")
  set(CMAKE_CUDA_ARCHITECTURES ${present})
  if(NOT present)
    list(SORT supported COMPARE NATURAL)
    list(GET supported 0 lowest)
    set(CMAKE_CUDA_ARCHITECTURES ${lowest}-virtual)
    message(STATUS "No supported GPU found: building PTX, which the driver compiles on first use. "
      "Set CMAKE_CUDA_ARCHITECTURES (90 for an H100) to build machine code.")
  endif()
endif()
message(STATUS "CUDA: on (${CUDAToolkit_VERSION}, for ${CMAKE_CUDA_ARCHITECTURES})")
set(TRACER_HAS_CUDA ON)
add_compile_definitions(TRACER_HAS_CUDA)

set(TRACER_NVCC_FLAGS -ftz=true -prec-div=false -prec-sqrt=false --threads=0
  -Xcompiler=-Wall,-fno-exceptions,-fno-threadsafe-statics)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND TRACER_NVCC_FLAGS --compress-mode=size)
endif()
if(TRACER_WERROR)
  list(APPEND TRACER_NVCC_FLAGS -Werror=all-warnings)
endif()
if(TRACER_MAXRREGCOUNT)
  list(APPEND TRACER_NVCC_FLAGS -maxrregcount=${TRACER_MAXRREGCOUNT} -DTRACER_MAXRREGCOUNT)
endif()
