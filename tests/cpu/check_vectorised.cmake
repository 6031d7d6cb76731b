# Fails if gcc's REPORT lacks a loop that is meant to be vectorised: a small edit to a shared
# function can otherwise halve the speed unnoticed. Checks every file that the report names.
cmake_minimum_required(VERSION 4.4)

file(READ ${REPORT} report)
string(REGEX MATCHALL "[^\n:]+:[0-9]+:[0-9]+: optimized: loop vectorized" loops "${report}")
if(NOT loops)
  message(FATAL_ERROR "${REPORT} lists no vectorised loop")
endif()
list(TRANSFORM loops REPLACE ":[0-9]+: optimized.*" "")
list(TRANSFORM loops REPLACE ":[0-9]+$" "" OUTPUT_VARIABLE files)
list(REMOVE_DUPLICATES files)

# SSE2 cannot compare 64-bit lanes.
if(REPORT MATCHES "_avx[0-9]+[.]")
  set(or_wide "(, except for SSE2)?")
endif()

foreach(file IN LISTS files)
  execute_process(COMMAND grep -nE "^ +BATCH_APPLY(_SPECIALIZED)?\\(paths, path_|/\\* vectorised${or_wide} \\*/" ${file}
    WORKING_DIRECTORY ${BINARY_DIR} OUTPUT_VARIABLE marked)
  string(REGEX MATCHALL "(^|\n)[0-9]+" lines "${marked}")
  if(file MATCHES "ray_color[.]h$" AND NOT lines)
    message(SEND_ERROR "${file}: no line matches the BATCH_APPLY pattern")
  endif()
  foreach(line IN LISTS lines)
    string(STRIP ${line} line)
    if(NOT ${file}:${line} IN_LIST loops)
      message(SEND_ERROR "${file}:${line}: this loop is not vectorised")
    endif()
  endforeach()
endforeach()
