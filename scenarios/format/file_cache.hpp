#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <typeindex>
#include <unordered_map>

namespace hopcast {

/// Keeps the last file of each kind, so that the points of a sweep read their trace once.
class FileCache {
 public:
  template <class T>
  std::shared_ptr<const T> get(const std::filesystem::path& path, T (*read)(const std::filesystem::path&)) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[typeid(T)];
    if (!entry.contents || entry.path != path) {
      entry.contents.reset();
      entry = {path, std::make_shared<const T>(read(path))};
    }
    return std::static_pointer_cast<const T>(entry.contents);
  }

 private:
  struct Entry {
    std::filesystem::path path;
    std::shared_ptr<const void> contents;
  };

  std::mutex mutex_;
  std::unordered_map<std::type_index, Entry> entries_;
};

}  // namespace hopcast
