#pragma once

#include <filesystem>
#include <utility>
#include <vector>

#include "scenarios/format/axis.hpp"

namespace hopcast {

/// The user's layers merged into one JSON object, and the sweep over it. Keys are canonical.
/// A value in a later layer ends an earlier layer's sweep of that key.
class Document {
 public:
  void add_file(const std::filesystem::path& file);
  void add_text(std::string_view text, const std::string& name, const std::filesystem::path& folder);
  void set(const std::string& key, const Json& value);
  /// The key varies together with `partner`, if that is given, and otherwise on its own.
  void sweep(const std::string& key, const Json& values, const std::filesystem::path& folder,
             const std::string& partner = "");

  /// The whole document, with absolute paths, as `restore` reads it.
  Json saved() const;
  static Document restore(const Json& saved);

  const Json& values() const { return values_; }
  /// The scenario files that were read.
  const std::vector<std::string>& files() const { return files_; }
  const std::vector<Axis>& axes() const { return axes_; }

  /// Whether the user sets or sweeps the key, or one within it. What a calibration wrote does not count.
  bool chooses(std::string_view key, std::size_t point = 0) const;

  std::size_t points() const;
  /// For each axis, the number of points between one of its values and the next.
  std::vector<std::size_t> strides() const;
  /// Each axis, with the index of its value at a point.
  std::vector<std::pair<const Axis*, std::size_t>> coordinates(std::size_t point) const;
  /// The scenario of one point: the preset, the user's values, its design and workload, and its swept values.
  Json at(std::size_t point) const;

 private:
  void add_object(Json layer, const std::string& name, const std::filesystem::path& folder);
  void add_named_layers(const NamedLayers& kind, const Json& block, const std::filesystem::path& folder);
  /// For a named layer, beside the values that all such share.
  void settle_calibration(const Document& shared);
  /// A later value also replaces that of each design or workload.
  void override_named_layers(const std::string& key, const Json& value);
  /// Keeps only the named ones. False if `column` has no named layers, or `names` are none.
  bool select_named_layers(const std::string& column, const Json& names);
  Axis axis_for(const std::string& key, const Json& values, const std::filesystem::path& folder) const;
  /// Throws InputError if the sweep would be too long with this axis, in place of any of its key.
  void check_points(const Axis& axis) const;
  void end_sweeps();
  void add_layer(Json& layer, const std::filesystem::path& folder);
  void add_sweep(const Json& block, const std::filesystem::path& folder);
  void add_together(const Json& keys, const std::filesystem::path& folder);
  void add_setting(const std::string& key, const Json& value, const std::filesystem::path& folder);

  Json values_ = Json::object();
  Json chosen_ = Json::object();  // the values since the last layer that a calibration wrote
  std::vector<Axis> axes_;
  std::vector<std::string> files_;
  int groups_ = 0;
  int chain_ = 0;  // of files that extend each other
};

}  // namespace hopcast
