// dfgm as a contender.
#pragma once

#include "contender.hpp"

namespace dfgm::peers {

/// The default settings.
Entry default_entry(const Sequence& sequence);

/// The generated solver in this module, which ./run builds around adapters/generated.c.
Entry generated_entry(const std::string& module, const Sequence& sequence);

/// The default settings but for a fixed budget, for several K.
void add_budget_entries(const Sequence& sequence, Entries& entries);

}  // namespace dfgm::peers
