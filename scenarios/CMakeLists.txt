# Data files are built into the library, as lists of EmbeddedFile.
foreach(folder presets libraries uncertainty)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(table "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    file(READ ${file} text)
    string(APPEND table "{\"${name}\", R\"json(${text})json\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${folder}.inc CONTENT "@table@" @ONLY)
endforeach()

if(HOPCAST_OTF2)
  set(optional PRIVATE otf2::otf2 WITHOUT without_otf2)
else()
  set(optional WITHOUT /otf2_)
endif()

hopcast_layer(scenarios
  BATCHES format+machine workloads+programs+training+applications traces sweeps+tuning+results uncertainty
  PUBLIC hopcast::protocols nlohmann_json::nlohmann_json
  PRIVATE protobuf::libprotobuf-lite ZLIB::ZLIB
  HEADERS Boost::headers
  ${optional})
hopcast_lint_only(without-otf2 traces/without_otf2.cpp hopcast::scenarios)
target_include_directories(hopcast_scenarios PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# What protoc writes is held to none of our warnings.
set(chakra ${CMAKE_CURRENT_BINARY_DIR}/protoc)
file(MAKE_DIRECTORY ${chakra})
add_custom_command(OUTPUT ${chakra}/chakra.pb.cc ${chakra}/chakra.pb.h DEPENDS traces/chakra.proto
  COMMAND protobuf::protoc --cpp_out=${chakra} -I${CMAKE_CURRENT_SOURCE_DIR}/traces chakra.proto)
target_sources(hopcast_scenarios PRIVATE ${chakra}/chakra.pb.cc)
set_source_files_properties(${chakra}/chakra.pb.cc PROPERTIES COMPILE_OPTIONS -w)
target_include_directories(hopcast_scenarios SYSTEM PRIVATE ${chakra})
