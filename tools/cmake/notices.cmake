# The licence notices of what is compiled into Hopcast. The defaults are where Debian keeps them.

set(HOPCAST_NOTICES)

# Sets HOPCAST_NOTICE_<name>, which can also be given.
macro(hopcast_notice name package)
  find_file(HOPCAST_NOTICE_${name} copyright PATHS /usr/share/doc/${package} NO_DEFAULT_PATH
            DOC "The licence of ${name}")
  list(APPEND HOPCAST_NOTICES ${name})
endmacro()

hopcast_notice(boost libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
hopcast_notice(chartjs libjs-chart.js)
hopcast_notice(cli11 libcli11-dev)
hopcast_notice(eigen libeigen3-dev)
hopcast_notice(fmt libfmt-dev)
hopcast_notice(nlohmann_json nlohmann-json3-dev)
if(HOPCAST_PYTHON)
  hopcast_notice(pybind11 pybind11-dev)
endif()
