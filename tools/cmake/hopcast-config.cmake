# find_package(hopcast) gives hopcast::hopcast, and each layer alone, such as hopcast::scenarios.

include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hopcast-targets.cmake)
