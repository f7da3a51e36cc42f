// Conversion between float64 and the bytes of a device's precision.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "dfgm/settings.hpp"

namespace dfgm::gpu {

inline void store_reals(std::span<const double> values, Precision precision,
                        std::byte* bytes) noexcept {
  if (precision == Precision::f64) {
    if (!values.empty()) std::memcpy(bytes, values.data(), values.size_bytes());
    return;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto narrow = static_cast<float>(values[i]);
    std::memcpy(bytes + i * sizeof(float), &narrow, sizeof(float));
  }
}

inline void load_reals(const std::byte* bytes, Precision precision,
                       std::span<double> values) noexcept {
  if (precision == Precision::f64) {
    if (!values.empty()) std::memcpy(values.data(), bytes, values.size_bytes());
    return;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    float narrow = 0;
    std::memcpy(&narrow, bytes + i * sizeof(float), sizeof(float));
    values[i] = narrow;
  }
}

}  // namespace dfgm::gpu
