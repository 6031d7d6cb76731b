include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tracer)
install(TARGETS tracer)
install(TARGETS libtracer EXPORT tracer)
install(FILES ../include/tracer.h TYPE INCLUDE)
install(EXPORT tracer NAMESPACE tracer:: FILE tracer-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(tracer-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tracer-config-version.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(tracer.pc.in tracer.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tracer.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY ../scenes ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/tracer)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tracer)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT tracer.1 DEPENDS tracer manual.cmake
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:tracer> -DVERSION=${PROJECT_VERSION}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake)
  add_custom_target(manual ALL DEPENDS tracer.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tracer.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# A denoiser that is not the system's is installed too, since the build directory may go.
if(TRACER_HAS_DENOISER)
  cmake_path(IS_PREFIX TRACER_DENOISER_PREFIX ${OIDN_LIBRARY} denoiser_is_private)
endif()
if(denoiser_is_private)
  install(DIRECTORY ${TRACER_DENOISER_PREFIX}/lib/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/tracer
    FILES_MATCHING REGEX "/lib(OpenImageDenoise|tbb|stdc[+][+]|gcc_s)[a-z_]*[.]so[.][0-9.]+$"
    PATTERN cmake EXCLUDE PATTERN pkgconfig EXCLUDE)
  set_target_properties(tracer PROPERTIES INSTALL_RPATH $ORIGIN/${TRACER_MODULES_FROM_PROGRAM})
  set_target_properties(libtracer PROPERTIES INSTALL_RPATH $ORIGIN/tracer)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tracer authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Renders scenes, models, particle files, fractals and simulations to images and\nmovies. Includes libtracer and its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/dependencies.cmake)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ffmpeg)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
