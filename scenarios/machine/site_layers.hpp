#pragma once

#include "scenarios/format/json.hpp"

namespace hopcast {

/// `document` laid over its presets. Each site that it lists becomes whole: the site's own keys lie over the
/// machine's, and those over the site's preset or else the machine's.
Json with_presets(const Json& document);

}  // namespace hopcast
