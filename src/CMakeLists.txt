# Every source file belongs to its directory's target, unless a section below makes it conditional.
enable_language(CXX)

file(GLOB util_sources CONFIGURE_DEPENDS util/*.c)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
add_library(tracer_decimal STATIC util/decimal.cpp)
target_compile_options(tracer_decimal PRIVATE -fno-exceptions -fno-rtti)
target_include_directories(tracer_decimal SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
add_library(tracer_util STATIC ${util_sources})
target_include_directories(tracer_util SYSTEM PUBLIC ${DEFLATE_INCLUDE_DIR})
# tracer_decimal is linked as a file, so that programs stay C programs with no libstdc++.
target_link_libraries(tracer_util PUBLIC Threads::Threads m ${CMAKE_DL_LIBS} ${DEFLATE_LIBRARY}
  PRIVATE $<TARGET_FILE:tracer_decimal>)
add_dependencies(tracer_util tracer_decimal)
set_source_files_properties(util/module.c PROPERTIES
  COMPILE_DEFINITIONS TRACER_MODULES_FROM_PROGRAM="${TRACER_MODULES_FROM_PROGRAM}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cu)
list(FILTER sources EXCLUDE REGEX "^util/")

# Moves the files that match `pattern` from `sources` to the list `result`.
macro(take_sources result pattern)
  set(${result} ${sources})
  list(FILTER ${result} INCLUDE REGEX "${pattern}")
  list(FILTER sources EXCLUDE REGEX "${pattern}")
endmacro()

find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_path(JPEG_INCLUDE_DIR jpeglib.h REQUIRED)
find_library(JPEG_LIBRARY jpeg REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_path(EXPAT_INCLUDE_DIR expat.h REQUIRED)
find_library(EXPAT_LIBRARY expat REQUIRED)
add_library(tracer_engine STATIC)
target_include_directories(tracer_engine
  SYSTEM PUBLIC ${MPFR_INCLUDE_DIR} PRIVATE ${STB_INCLUDE_DIR} ${JPEG_INCLUDE_DIR} ${EXPAT_INCLUDE_DIR})
target_link_libraries(tracer_engine PUBLIC tracer_util ${MPFR_LIBRARY} PRIVATE ${JPEG_LIBRARY} ${EXPAT_LIBRARY})

# CPU kernels
take_sources(kernels "_kernel[.]c$|(escape|matrix)_cpu[.]c$")
foreach(kernel IN LISTS kernels)
  tracer_add_kernel(tracer_engine ${kernel})
endforeach()

# CUDA
take_sources(stubs "gpu_(worker_absent|stub)[.]c$")
take_sources(cuda_kernels "[.]cu$")
take_sources(cuda_hosts "^cuda/|/gpu_|_gpu[.]c$")
if(TRACER_HAS_CUDA)
  target_sources(tracer_engine PRIVATE ${cuda_hosts} ${cuda_kernels})
  target_link_libraries(tracer_engine PRIVATE CUDA::cudart_static)
  set_property(SOURCE ${cuda_kernels} PROPERTY COMPILE_OPTIONS ${TRACER_NVCC_FLAGS})
  # Divisions then skip a rescaling that matters only beyond 2^126.
  set_property(SOURCE cuda/path_kernel.cu cuda/register_sweep.cu APPEND PROPERTY COMPILE_OPTIONS -use_fast_math)
  list(REMOVE_ITEM TRACER_NVCC_FLAGS -ftz=true) # denormal numbers count, as on the CPU
  set_property(SOURCE demos/matrix/matrix_launch.cu PROPERTY COMPILE_OPTIONS ${TRACER_NVCC_FLAGS})
else()
  target_sources(tracer_engine PRIVATE ${stubs})
endif()

# OpenEXR
take_sources(stubs "exr_stub[.]c$")
take_sources(exr_sources "^image/exr")
if(TRACER_HAS_EXR)
  target_sources(tracer_engine PRIVATE ${exr_sources})
  target_link_libraries(tracer_engine PRIVATE tracer_exr)
else()
  target_sources(tracer_engine PRIVATE ${stubs})
endif()

# assimp
option(TRACER_ASSIMP "Read glTF, OBJ, STL and more if assimp and Jansson are installed" ON)
find_path(ASSIMP_INCLUDE_DIR assimp/cimport.h)
find_library(ASSIMP_LIBRARY assimp)
find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
take_sources(stubs "assimp_stub[.]c$")
take_sources(assimp_sources "^import/models/(assimp_|gltf_|node_graph|mtl|(obj|stl)_validate)")
if(TRACER_ASSIMP AND ASSIMP_INCLUDE_DIR AND ASSIMP_LIBRARY AND JANSSON_INCLUDE_DIR AND JANSSON_LIBRARY)
  target_sources(tracer_engine PRIVATE ${assimp_sources})
  target_include_directories(tracer_engine SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIR} ${JANSSON_INCLUDE_DIR})
  target_link_libraries(tracer_engine PRIVATE ${ASSIMP_LIBRARY} ${JANSSON_LIBRARY})
  set(TRACER_HAS_ASSIMP ON PARENT_SCOPE)
  message(STATUS "Models other than PLY: on")
else()
  target_sources(tracer_engine PRIVATE ${stubs})
  message(STATUS "Models other than PLY: off (needs TRACER_ASSIMP, libassimp-dev and libjansson-dev)")
endif()

# NanoVDB
option(TRACER_NANOVDB "Read NanoVDB grids if its headers are installed" ON)
find_path(NANOVDB_INCLUDE_DIR nanovdb/PNanoVDB.h)
take_sources(stubs "nanovdb_stub[.]c$")
take_sources(nanovdb_sources "nanovdb_file[.]c$")
if(TRACER_NANOVDB AND NANOVDB_INCLUDE_DIR)
  target_sources(tracer_engine PRIVATE ${nanovdb_sources})
  target_include_directories(tracer_engine SYSTEM PRIVATE ${NANOVDB_INCLUDE_DIR})
  set(TRACER_HAS_NANOVDB ON PARENT_SCOPE)
  message(STATUS "NanoVDB grids: on")
else()
  target_sources(tracer_engine PRIVATE ${stubs})
  message(STATUS "NanoVDB grids: off (needs TRACER_NANOVDB and libnanovdb-dev)")
endif()

# Open Image Denoise
option(TRACER_DENOISER "Build --denoise if Open Image Denoise is installed" ON)
set(TRACER_DENOISER_PREFIX ${PROJECT_BINARY_DIR}/denoiser CACHE PATH "Where else to look for it")
find_path(OIDN_INCLUDE_DIR OpenImageDenoise/oidn.h HINTS ${TRACER_DENOISER_PREFIX}/include)
find_library(OIDN_LIBRARY OpenImageDenoise HINTS ${TRACER_DENOISER_PREFIX}/lib)
take_sources(denoiser_sources "^render/denoiser")
if(TRACER_DENOISER AND OIDN_INCLUDE_DIR AND OIDN_LIBRARY)
  target_sources(tracer_engine PRIVATE render/denoiser.c)
  target_include_directories(tracer_engine SYSTEM PRIVATE ${OIDN_INCLUDE_DIR})
  target_link_libraries(tracer_engine PRIVATE ${OIDN_LIBRARY})
  # Loaded first, so that the newer libstdc++ that comes with it is the one that other libraries get.
  target_link_options(tracer_engine INTERFACE LINKER:--push-state,--no-as-needed,${OIDN_LIBRARY},--pop-state)
  set(TRACER_HAS_DENOISER ON PARENT_SCOPE)
  message(STATUS "Denoiser: on")
else()
  target_sources(tracer_engine PRIVATE render/denoiser_absent.c)
  message(STATUS "Denoiser: off (needs TRACER_DENOISER and Open Image Denoise 2; see ./run.sh denoiser)")
endif()

# MPI
option(TRACER_MPI "Run on several ranks under mpirun or srun, if MPI is installed" ON)
if(TRACER_MPI)
  find_package(MPI QUIET GLOBAL COMPONENTS C)
endif()
take_sources(module_sources "mpi_module[.]c$")
if(TRACER_MPI AND MPI_C_FOUND)
  tracer_add_module(tracer_engine mpi ${module_sources})
  target_link_libraries(tracer_mpi_module PRIVATE MPI::MPI_C)
  set(TRACER_HAS_MPI ON)
  set(TRACER_HAS_MPI ON PARENT_SCOPE)
  message(STATUS "MPI: on")
else()
  message(STATUS "MPI: off (needs TRACER_MPI and libopenmpi-dev)")
endif()
target_compile_definitions(tracer_engine PRIVATE TRACER_HAS_MPI=$<BOOL:${TRACER_HAS_MPI}>)

# The window
find_path(CSFML_INCLUDE_DIR NAMES CSFML/Graphics.h SFML/Graphics.h)
find_library(CSFML_GRAPHICS_LIBRARY csfml-graphics)
find_library(CSFML_WINDOW_LIBRARY csfml-window)
find_path(XLIB_INCLUDE_DIR X11/Xlib.h)
find_library(XLIB_LIBRARY X11)
take_sources(module_sources "^viewer/window/(display|events|text_raster|window_module)")
take_sources(window_sources "^viewer/window/")
add_library(tracer_window STATIC ${window_sources})
target_link_libraries(tracer_window PUBLIC tracer_util)
if(TRACER_WINDOW AND CSFML_INCLUDE_DIR AND CSFML_GRAPHICS_LIBRARY AND CSFML_WINDOW_LIBRARY
   AND XLIB_INCLUDE_DIR AND XLIB_LIBRARY)
  tracer_add_module(tracer_window window ${module_sources} viewer/window/resize.c)
  target_include_directories(tracer_window_module SYSTEM PRIVATE
    ${CSFML_INCLUDE_DIR} ${XLIB_INCLUDE_DIR} ${STB_INCLUDE_DIR})
  target_link_libraries(tracer_window_module PRIVATE
    ${CSFML_GRAPHICS_LIBRARY} ${CSFML_WINDOW_LIBRARY} ${XLIB_LIBRARY})
  set(TRACER_HAS_WINDOW ON)
  set(TRACER_HAS_WINDOW ON PARENT_SCOPE)
  message(STATUS "Window: on")
else()
  message(STATUS "Window: off (needs TRACER_WINDOW, libcsfml-dev and libx11-dev)")
endif()
target_compile_definitions(tracer_window PRIVATE TRACER_HAS_WINDOW=$<BOOL:${TRACER_HAS_WINDOW}>)

# The program links these objects directly, which gives it the functions that tracer.h does not export.
take_sources(api_sources "^api/")
add_library(tracer_api OBJECT ${api_sources})
target_link_libraries(tracer_api PUBLIC tracer_engine)

add_library(libtracer SHARED)
target_link_libraries(libtracer PRIVATE tracer_api)
target_include_directories(libtracer INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(libtracer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map LINKER:--no-undefined)
set_target_properties(libtracer PROPERTIES OUTPUT_NAME tracer EXPORT_NAME tracer
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

take_sources(program_sources "^(cli|viewer)/")
add_executable(tracer ${program_sources})
target_link_libraries(tracer PRIVATE tracer_api tracer_window)

target_sources(tracer_engine PRIVATE ${sources})
