# Makes the headers that other projects see: today's, and what released.cmake adds to them. Hopcast's own
# targets see the sources alone, so no old name can come back into them.

# Appends C++ to a header's public copy. If no source has that path, the header consists of what is appended.
function(hopcast_append header text)
  set_property(DIRECTORY APPEND PROPERTY extended_headers ${header})
  set_property(DIRECTORY APPEND_STRING PROPERTY text_of_${header} "${text}\n")
endfunction()

function(hopcast_forward header)
  foreach(included IN LISTS ARGN)
    hopcast_append(${header} "#include \"${included}\"")
  endforeach()
endfunction()

function(hopcast_declare header declaration)
  hopcast_append(${header} "namespace hopcast { ${declaration} }")
endfunction()

function(hopcast_alias header old new)
  hopcast_declare(${header} "using ${old} = ${new};")
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/released.cmake)

get_directory_property(HOPCAST_EXTENDED_HEADERS extended_headers)
list(REMOVE_DUPLICATES HOPCAST_EXTENDED_HEADERS)
set(HOPCAST_EXTENDED_DIR ${PROJECT_BINARY_DIR}/include)
foreach(header IN LISTS HOPCAST_EXTENDED_HEADERS)
  set(source "#pragma once\n")
  if(EXISTS ${PROJECT_SOURCE_DIR}/${header})
    file(READ ${PROJECT_SOURCE_DIR}/${header} source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  endif()
  get_directory_property(added text_of_${header})
  file(CONFIGURE OUTPUT ${HOPCAST_EXTENDED_DIR}/${header} @ONLY
       CONTENT "@source@\n// For programs that were written against an earlier release.\n@added@")
endforeach()

# A copy that is left from another commit would hide its source.
file(GLOB_RECURSE stale RELATIVE ${HOPCAST_EXTENDED_DIR} ${HOPCAST_EXTENDED_DIR}/*)
list(REMOVE_ITEM stale ${HOPCAST_EXTENDED_HEADERS})
foreach(header IN LISTS stale)
  file(REMOVE ${HOPCAST_EXTENDED_DIR}/${header})
endforeach()
