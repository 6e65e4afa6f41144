#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace hopcast {

/// A 64-bit count whose arithmetic throws InputError instead of wrapping.
template <class Derived>
class Quantity {
 public:
  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the derived classes inherit these
  constexpr Quantity() = default;
  constexpr explicit Quantity(std::int64_t count) : count_(count) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  static constexpr Derived max() { return Derived(std::numeric_limits<std::int64_t>::max()); }
  constexpr std::int64_t count() const { return count_; }

  friend constexpr bool operator==(Derived a, Derived b) { return a.count_ == b.count_; }
  friend constexpr auto operator<=>(Derived a, Derived b) { return a.count_ <=> b.count_; }

  friend constexpr Derived operator+(Derived a, Derived b) {
    return checked(__builtin_add_overflow(a.count_, b.count_, &a.count_), a);
  }
  friend constexpr Derived operator-(Derived a, Derived b) {
    return checked(__builtin_sub_overflow(a.count_, b.count_, &a.count_), a);
  }
  friend constexpr Derived operator*(Derived a, std::int64_t factor) {
    return checked(__builtin_mul_overflow(a.count_, factor, &a.count_), a);
  }
  friend constexpr Derived operator*(std::int64_t factor, Derived a) { return a * factor; }
  friend constexpr Derived operator/(Derived a, std::int64_t divisor) { return Derived(a.count_ / divisor); }
  friend constexpr double operator/(Derived a, Derived b) {
    return static_cast<double>(a.count_) / static_cast<double>(b.count_);
  }
  friend constexpr Derived& operator+=(Derived& a, Derived b) { return a = a + b; }
  friend constexpr Derived& operator-=(Derived& a, Derived b) { return a = a - b; }

  /// Part `index` of `parts` nearly equal ones, which add up to the whole exactly.
  constexpr Derived part(std::int64_t index, std::int64_t parts) const {
    return Derived(count_ / parts + (index < count_ % parts ? 1 : 0));
  }
  /// How many `unit`s it takes to cover this.
  constexpr std::int64_t in_whole(Derived unit) const {
    return count_ / unit.count_ + (count_ % unit.count_ > 0 ? 1 : 0);
  }

 private:
  static constexpr Derived checked(bool overflowed, const Derived& result) {
    if (overflowed) [[unlikely]] {
      Derived::overflow();
    }
    return result;
  }

  std::int64_t count_ = 0;
};

/// An instant or a duration in picoseconds. It reaches 106 days.
class Time : public Quantity<Time> {
 public:
  using Quantity::Quantity;

  static constexpr Time rounded(double picoseconds) {
    if (picoseconds < 0x1p52) [[likely]] {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and llround is a call on the hot path
      return Time(static_cast<std::int64_t>(picoseconds + 0.5));
    }
    if (picoseconds < 0x1p63) {
      return Time(static_cast<std::int64_t>(picoseconds));
    }
    overflow();
  }
  constexpr Time scaled(double factor) const { return rounded(static_cast<double>(count()) * factor); }
  constexpr double microseconds() const { return static_cast<double>(count()) / 1e6; }
  constexpr double seconds() const { return static_cast<double>(count()) / 1e12; }

  [[noreturn]] static void overflow();
};

class Bytes : public Quantity<Bytes> {
 public:
  using Quantity::Quantity;

  /// Rounds down.
  constexpr Bytes scaled(double factor) const {
    return Bytes(static_cast<std::int64_t>(static_cast<double>(count()) * factor));
  }

  [[noreturn]] static void overflow();
};

/// A bandwidth, kept as its fractional cost per byte. The default costs nothing.
class Rate {
 public:
  constexpr Rate() = default;
  static constexpr Rate from_picoseconds_per_byte(double cost) { return Rate(cost); }
  static constexpr Rate from_bytes_per_second(double rate) { return Rate(1e12 / rate); }

  constexpr double picoseconds_per_byte() const { return cost_; }
  constexpr double bytes_per_second() const { return 1e12 / cost_; }
  constexpr bool unlimited() const { return cost_ == 0; }
  /// The time to move `size` bytes, rounded once for the whole size.
  constexpr Time time_for(Bytes size) const {
    return Time::rounded(static_cast<double>(size.count()) * cost_);
  }
  /// A rate `factor` times as fast.
  constexpr Rate scaled(double factor) const { return Rate(cost_ / factor); }

  friend constexpr bool operator==(Rate, Rate) = default;
  friend constexpr Rate slower(Rate a, Rate b) { return a.cost_ > b.cost_ ? a : b; }
  friend constexpr Rate faster(Rate a, Rate b) { return a.cost_ < b.cost_ ? a : b; }

 private:
  constexpr explicit Rate(double cost) : cost_(cost) {}

  double cost_ = 0;
};

constexpr Time picoseconds(std::int64_t count) { return Time(count); }
constexpr Time nanoseconds(std::int64_t count) { return Time(count) * 1'000; }
constexpr Time microseconds(std::int64_t count) { return Time(count) * 1'000'000; }
constexpr Time seconds(std::int64_t count) { return Time(count) * 1'000'000'000'000; }
constexpr Bytes kibibytes(std::int64_t count) { return Bytes(count) * 1024; }
constexpr Bytes mebibytes(std::int64_t count) { return kibibytes(count) * 1024; }
constexpr Bytes gibibytes(std::int64_t count) { return mebibytes(count) * 1024; }

}  // namespace hopcast
