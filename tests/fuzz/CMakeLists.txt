tracer_add_test(fuzz_cases test_cases.c fuzz_dispatch.c)

if(TRACER_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer fuzzer.c fuzz_dispatch.c)
  target_link_libraries(fuzzer PRIVATE tracer_engine)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
