# python3-numpy serves the system's interpreter, which need not be the first on the PATH.
find_program(TRACER_PYTHON python3 HINTS /usr/bin DOC "Python with NumPy, to judge images")
tracer_add_test(mitsuba test_mitsuba.c)
target_link_libraries(test_mitsuba PRIVATE tracer_render_fixture)
target_compile_definitions(test_mitsuba PRIVATE TRACER_PYTHON="${TRACER_PYTHON}")
set_tests_properties(mitsuba PROPERTIES LABELS slow COST 50)
