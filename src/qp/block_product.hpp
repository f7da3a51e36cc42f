#pragma once

#include "qp/block.hpp"

namespace dfgm::qp::dense {

/// Of a symmetric C only the lower triangle is read and formed, and then copied to the upper one.
enum class Shape { any, symmetric };

/// C += sign·AB, on the best instruction set of the machine. C is not a transpose, and overlaps
/// neither factor. Leading and trailing zeros in A's rows and B's columns cost next to nothing.
void add_product(Block C, double sign, ConstBlock A, ConstBlock B, Shape shape = Shape::any);

}  // namespace dfgm::qp::dense
