#include "threads.hpp"

#include <chrono>

#include "device/forks.hpp"
#include "dfgm/error.hpp"

namespace dfgm::python {
namespace {

constexpr std::chrono::milliseconds signal_interval(50);

// Once the interpreter is exiting, it ends a thread that asks for the GIL by unwinding its stack,
// which would abort the process in a destructor. Such a thread sleeps instead, as from Python 3.14.
void take_gil(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

class WithGil {
 public:
  WithGil() noexcept {
    PyThreadState* state = PyGILState_GetThisThreadState();
    while (state == nullptr) std::this_thread::sleep_for(std::chrono::hours(1));  // as above
    take_gil(state);
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyEval_SaveThread(); }
};

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace

WithoutGil::~WithoutGil() { take_gil(state_); }

std::function<void(double)> progress_of(nb::handle callback) {
  using Clock = std::chrono::steady_clock;
  if (!callback.is_none() && PyCallable_Check(callback.ptr()) == 0) {
    throw nb::type_error("progress must be a function of the share done, or None");
  }
  return [callback, caller = std::this_thread::get_id(),
          due = Clock::now() + signal_interval](double done) mutable {
    if (std::this_thread::get_id() != caller || (done < 1 && Clock::now() < due)) return;
    const WithGil held;
    check_signals();
    if (!callback.is_none()) callback(done);
    due = Clock::now() + signal_interval;
  };
}

void Turns::lock() {
  const std::thread::id self = std::this_thread::get_id();
  if (owner_.load(std::memory_order_relaxed) == self) {
    refuse_if_inherited();  // a new thread may get the id of one that stayed behind
    throw Error("this object is in use by the call that is running, so a callback cannot use it");
  }
  while (!mutex_.try_lock() && !mutex_.try_lock_for(signal_interval)) {
    refuse_if_inherited();
    const WithGil held;
    check_signals();
  }
  generation_.store(fork_count(), std::memory_order_relaxed);
  owner_.store(self, std::memory_order_release);
}

void Turns::refuse_if_inherited() const {
  if (owner_.load() == std::thread::id() || generation_.load() == fork_count()) return;
  throw Error(
      "another thread was using this object when the process forked; pass the child a pickle of "
      "it");
}

void Turns::unlock() noexcept {
  owner_.store({}, std::memory_order_relaxed);
  mutex_.unlock();
}

}  // namespace dfgm::python
