#pragma once

#include <pybind11/pybind11.h>

namespace hopcast {

/// What hopcast/collectives.py needs to run a collective that is written in Python.
void bind_collectives(pybind11::module_& module);

}  // namespace hopcast
