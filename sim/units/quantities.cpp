#include "sim/units/quantities.hpp"

#include "sim/units/error.hpp"

namespace hopcast {

void Time::overflow() { throw InputError("the simulated time passes its limit of 106 days"); }

void Bytes::overflow() { throw InputError("a count of bytes passes its limit of 8 EiB"); }

}  // namespace hopcast
