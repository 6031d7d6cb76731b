tracer_add_test(flock test_flock.c flock_fixture.c)
