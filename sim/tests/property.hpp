#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>

namespace hopcast {

/// Checks a RapidCheck property from a fixed seed. RC_PARAMS in the environment overrides it, and scales
/// `cases`.
void check_property(const auto& property, int cases = 200) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = parameters.maxSuccess * cases / 200;
  const rc::detail::TestResult result =
      rc::detail::checkProperty(rc::detail::toProperty(property), {}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

/// A value from `low` to `high` inclusive, which RapidCheck can shrink.
template <class T>
T pick(T low, T high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(low, high + 1));
}

}  // namespace hopcast
