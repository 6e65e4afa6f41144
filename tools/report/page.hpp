#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hopcast {

/// One HTML file that needs no other. `data` is a JSON object whose `kind` names a view in the scripts beside
/// this file.
std::string report_page(std::string_view data, const std::vector<std::string>& notes);

}  // namespace hopcast
