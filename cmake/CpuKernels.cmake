# tracer_add_kernel(LIBRARY FILE) compiles FILE into LIBRARY once for each instruction set.

set(TRACER_ISAS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND TRACER_ISAS avx2 avx512)
endif()
set(TRACER_FLAGS_avx2 -mavx2 -mfma -mbmi -mbmi2)
set(TRACER_FLAGS_avx512 ${TRACER_FLAGS_avx2}
  -mavx512f -mavx512dq -mavx512vl -mavx512bw -mprefer-vector-width=512)

# These keep gcc from moving loads and stores into branches, which would then not vectorise.
set(TRACER_FLAGS_GNU -fno-tree-sink -fno-thread-jumps -fno-tree-pre -fno-split-paths
  -fno-unswitch-loops -fallow-store-data-races --param=vect-epilogues-nomask=0)

# These checks take the address of a kernel's local copies, which then cannot be optimised away: it
# runs a hundred times slower. ASan still checks its loads and stores.
if(TRACER_SANITIZE)
  list(APPEND TRACER_FLAGS_GNU -O3 -fno-sanitize-address-use-after-scope
    -fno-sanitize=null,alignment,pointer-overflow,object-size,nonnull-attribute)
endif()

if(TRACER_SANITIZE MATCHES fuzzer) # with coverage they take minutes to compile
  set(TRACER_FLAGS_Clang -fno-sanitize=all)
endif()

function(tracer_add_kernel library file)
  get_filename_component(name ${file} NAME_WE)
  foreach(isa ${TRACER_ISAS})
    add_library(${name}_${isa} OBJECT ${file})
    target_compile_options(${name}_${isa} PRIVATE
      ${TRACER_FLAGS_${isa}} ${TRACER_FLAGS_${CMAKE_C_COMPILER_ID}})
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
      # For the tests `vectorised_*`. gcc appends to this report, so each compilation removes it first.
      set(report ${PROJECT_BINARY_DIR}/${name}_${isa}.vectorised)
      target_compile_options(${name}_${isa} PRIVATE -fopt-info-vec-optimized=${report})
      set_property(GLOBAL APPEND PROPERTY TRACER_VECTORISER_REPORTS ${report})
      set_target_properties(${name}_${isa} PROPERTIES
        RULE_LAUNCH_COMPILE "${CMAKE_COMMAND} -E rm -f ${report} && ")
    endif()
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}_${isa}>)
  endforeach()
endfunction()
