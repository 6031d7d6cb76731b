foreach(name formats styles frames truncation)
  tracer_add_test(particles_${name} test_${name}.c particle_fixture.c ../import/load_fixture.c)
endforeach()
add_dependencies(test_particles_frames tracer)
