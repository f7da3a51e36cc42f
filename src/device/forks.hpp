// The child of a fork has its parent's memory, but neither its threads nor its devices. To wait for
// either hangs, and CUDA's page-locked memory is not even mapped there.
#pragma once

#include <pthread.h>

#include <memory>

namespace dfgm {

/// The forks that led to this process. getpid() would cost as much as a small solve.
inline unsigned fork_count() noexcept {
  static unsigned forks = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

/// The process in which something was made.
class HomeProcess {
 public:
  [[nodiscard]] bool is_this_one() const noexcept { return forks_ == fork_count(); }

 private:
  unsigned forks_ = fork_count();
};

/// Owns an object that has threads or a device. In the child of a fork it is null, and the object
/// is never destroyed.
template <class Object>
class ProcessLocal {
 public:
  ProcessLocal() = default;
  explicit ProcessLocal(std::unique_ptr<Object> object) noexcept : object_(object.release()) {}

  [[nodiscard]] Object* get() const noexcept {
    return object_.get_deleter().is_this_one() ? object_.get() : nullptr;
  }
  Object* operator->() const noexcept { return get(); }
  explicit operator bool() const noexcept { return get() != nullptr; }

 private:
  struct DeleteAtHome : HomeProcess {
    void operator()(Object* object) const noexcept { delete (is_this_one() ? object : nullptr); }
  };

  std::unique_ptr<Object, DeleteAtHome> object_;
};

}  // namespace dfgm
