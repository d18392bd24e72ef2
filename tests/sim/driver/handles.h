#pragma once

#include <map>
#include <memory>

#include "result.h"

namespace stand_in {

// Owns the objects whose addresses the program holds as handles, so a stale or foreign handle is
// refused instead of followed.
template <class T>
class Handles {
 public:
  T* add(T object) {
    auto owner = std::make_shared<T>(std::move(object));
    return objects_.emplace(owner.get(), owner).first->second.get();
  }

  const std::shared_ptr<T>& at(const T* handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), CUDA_ERROR_INVALID_HANDLE,
            "the handle was destroyed, or belongs to another context");
    return found->second;
  }

  bool contains(const T* handle) const { return objects_.count(handle); }
  size_t size() const { return objects_.size(); }
  void remove(const T* handle) { objects_.erase(handle); }
  void clear() { objects_.clear(); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [handle, object] : objects_) visit(*object);
  }

 private:
  std::map<const T*, std::shared_ptr<T>> objects_;
};

}  // namespace stand_in
