#include "own_entries.hpp"

#include "dfgm/solver.hpp"
#include "module.hpp"
#include "reference.hpp"

namespace dfgm::peers {
namespace {

/// dfgm takes a sample as the sequence states it.
class Own : public Contender {
 public:
  explicit Own(const Sequence& sequence) : sequence_(sequence), qp_{.problem = sequence.problem} {}

  void stage(std::size_t sample) override { copy_sample(sequence_, sample, qp_); }

 protected:
  const Sequence& sequence_;
  testing::Qp qp_;
};

class Dfgm final : public Own {
 public:
  Dfgm(const Sequence& sequence, const Settings& settings)
      : Own(sequence),
        solver_(sequence.problem, settings),
        expected_(settings.iterations ? Status::budget_spent : Status::solved) {}

  bool solve() override {
    if (sequence_.changes()) solver_.update(qp_.problem);
    result_ = &solver_.solve(qp_.q, qp_.l, qp_.u);
    return result_->status == Status::solved || result_->status == expected_;
  }

  [[nodiscard]] const double* x() const override { return result_->x.data(); }

 private:
  Solver solver_;
  Status expected_;
  const Result* result_ = nullptr;
};

class Generated final : public Own {
 public:
  Generated(const Sequence& sequence, const std::string& module)
      : Own(sequence),
        solve_(function_in<Solve>(module, "generated_solve")),
        x_(sequence.q.cols()),
        y_(sequence.l.cols()) {
    function_in<void()>(module, "generated_init")();
  }

  bool solve() override {
    return solve_(qp_.q.data(), qp_.l.data(), qp_.u.data(), x_.data(), y_.data()) != 0;
  }

  [[nodiscard]] const double* x() const override { return x_.data(); }

 private:
  using Solve = int(const double* q, const double* l, const double* u, double* x, double* y);
  Solve* solve_;
  Vector x_, y_;
};

}  // namespace

Entry generated_entry(const std::string& module, const Sequence& sequence) {
  return {"dfgm generated", "default", 0,
          [module, &sequence] { return std::make_unique<Generated>(sequence, module); }};
}

Entry default_entry(const Sequence& sequence) {
  return {"dfgm", "default", 0, [&] { return std::make_unique<Dfgm>(sequence, Settings{}); }};
}

void add_budget_entries(const Sequence& sequence, Entries& entries) {
  for (const int K : {10, 30, 100, 300, 1000, 3000}) {
    entries.push_back({"dfgm fixed K", "warm", static_cast<double>(K), [&sequence, K] {
                         return std::make_unique<Dfgm>(sequence, Settings{.iterations = K});
                       }});
  }
}

}  // namespace dfgm::peers
