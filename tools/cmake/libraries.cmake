# The libraries that Hopcast's own link with. An installed Hopcast finds them by this file too.

find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
# From version 22 on, only protobuf's own file names the libraries that it needs. Debian's older version has none,
# and must not give way to that of a conda environment which is merely on the PATH.
find_package(Protobuf CONFIG QUIET NO_SYSTEM_ENVIRONMENT_PATH)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)

if(HOPCAST_SIMGRID)
  pkg_check_modules(simgrid REQUIRED IMPORTED_TARGET simgrid)
endif()

if(HOPCAST_OTF2 AND NOT TARGET otf2::otf2)
  find_path(OTF2_INCLUDE_DIR otf2/otf2.h REQUIRED)
  find_library(OTF2_LIBRARY otf2 REQUIRED)
  add_library(otf2::otf2 UNKNOWN IMPORTED)
  set_target_properties(otf2::otf2 PROPERTIES IMPORTED_LOCATION ${OTF2_LIBRARY}
                                              INTERFACE_INCLUDE_DIRECTORIES ${OTF2_INCLUDE_DIR})
endif()
