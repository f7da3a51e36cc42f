#pragma once

#include <functional>
#include <map>
#include <string>

#include "design/learn/fit.hpp"

namespace dfgm::design::learning {

/// A step of a method that lowers the loss of one fit, on all its examples at once. It moves the
/// point, which only this trainer may have moved before. False if it can go no further.
using Trainer = std::function<bool(Fit&, Point&)>;

/// Each is new; train with a copy.
const std::map<std::string, Trainer>& trainers();

}  // namespace dfgm::design::learning
