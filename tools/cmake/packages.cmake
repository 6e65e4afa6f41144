# What `cmake --install`, the .deb and the wheel hold.

# The data that travels with each of them.
function(hopcast_install_data data notices component)
  install(DIRECTORY scenarios/examples scenarios/presets tools/examples DESTINATION ${data} COMPONENT ${component}
          PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY validation/studies/loopback DESTINATION ${data}/examples COMPONENT ${component})
  foreach(name IN LISTS HOPCAST_NOTICES)
    if(HOPCAST_NOTICE_${name})
      file(REAL_PATH ${HOPCAST_NOTICE_${name}} notice)
      install(FILES ${notice} DESTINATION ${notices} RENAME ${name}.txt COMPONENT ${component})
    else()
      message(WARNING "A package would lack the licence of ${name}; name its file in HOPCAST_NOTICE_${name}")
    endif()
  endforeach()
endfunction()

if(SKBUILD)
  install(TARGETS hopcast_core DESTINATION hopcast COMPONENT python)
  hopcast_install_data(hopcast ${SKBUILD_METADATA_DIR}/licenses python)
  return()
endif()

include(CMakePackageConfigHelpers)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/hopcast)
set(layers sim topologies models protocols scenarios validation tools)

install(TARGETS hopcast)
if(HOPCAST_MPI)
  install(TARGETS hopcast-measure hopcast-trace)
endif()
list(TRANSFORM layers PREPEND hopcast_ OUTPUT_VARIABLE libraries)
install(TARGETS ${libraries} hopcast_all EXPORT hopcast-targets)
install(EXPORT hopcast-targets NAMESPACE hopcast:: DESTINATION ${config})
install(DIRECTORY ${layers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hopcast FILES_MATCHING PATTERN *.hpp
        REGEX "/(tests|examples|presets|libraries|studies|benchmarks|cmake|measure|python|tracer)$" EXCLUDE)
write_basic_package_version_file(hopcast-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES tools/cmake/hopcast-config.cmake tools/cmake/libraries.cmake
              ${PROJECT_BINARY_DIR}/hopcast-config-version.cmake DESTINATION ${config})
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
hopcast_install_data(${CMAKE_INSTALL_DATADIR}/hopcast ${CMAKE_INSTALL_DOCDIR}/licenses Unspecified)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Hopcast project")
  set(CPACK_PACKAGE_DESCRIPTION "Predicts how long MPI communication takes on a cluster.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # For programs that link the library.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "cmake, pkg-config, libfmt-dev, nlohmann-json3-dev, libgraphviz-dev, libsimgrid-dev, libcsv-dev, libotf2-trace-dev")
  include(CPack)
endif()
