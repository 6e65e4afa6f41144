# The page's scripts and style, and Chart.js with its licence, are built into the library.

find_file(HOPCAST_CHARTJS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as one script")
file(GLOB own CONFIGURE_DEPENDS *.js *.css)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${own} ${HOPCAST_CHARTJS})

set(table "")
function(embed name text)
  set(table "${table}{\"${name}\", R\"page(${text})page\"},\n" PARENT_SCOPE)
endfunction()

foreach(file IN LISTS own)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  embed(${name} "${text}")
endforeach()
file(READ ${HOPCAST_CHARTJS} text)
embed(chart.min.js "${text}")
set(text "Chart.js is under the MIT licence.")
if(HOPCAST_NOTICE_chartjs)
  file(READ ${HOPCAST_NOTICE_chartjs} text)
endif()
embed(chart-licence "${text}")
file(CONFIGURE OUTPUT generated/report.inc CONTENT "@table@" @ONLY)
