# find_package(hopcast) gives hopcast::hopcast, and each layer alone, such as hopcast::scenarios.

set(HOPCAST_SIMGRID @HOPCAST_SIMGRID@)
set(HOPCAST_OTF2 @HOPCAST_OTF2@)
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hopcast-targets.cmake)
