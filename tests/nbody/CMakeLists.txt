tracer_add_test(nbody_tree test_tree.c fixture.c)
foreach(name direct leapfrog)
  tracer_add_test(nbody_${name} test_${name}.c fixture.c)
endforeach()
