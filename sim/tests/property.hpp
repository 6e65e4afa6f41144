#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace hopcast {

/// Checks a RapidCheck property from a fixed seed. RC_PARAMS in the environment overrides it.
void check_property(const auto& property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(property));
}

/// A value from `low` to `high` inclusive, which RapidCheck can shrink.
template <class T>
T pick(T low, T high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(low, high + 1));
}

}  // namespace hopcast
