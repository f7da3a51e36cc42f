// Arrays that hold a sample in each row, in either precision.

typedef struct {
  GLOBAL void* data;  // null: there is none
  int stride;         // entries from one row to the next
  int is_double;
} Array;

// As a kernel's parameters, and made from them.
#define ARRAY(name) GLOBAL void *name##_data, int name##_stride, int name##_is_double
#define ARRAY_OF(name) array_of(name##_data, name##_stride, name##_is_double)

FUNCTION Array array_of(GLOBAL void* data, int stride, int is_double) {
  const Array array = {data, stride, is_double};
  return array;
}

// One of gpu::BatchArrays.
#define BATCH_ARRAY(name, entries) array_of(name, ((entries) + 3) / 4 * 4, is_double)

FUNCTION double read_entry(Array array, int row, int column) {
  const size_t at = (size_t)row * array.stride + column;
  return array.is_double ? ((GLOBAL const double*)array.data)[at]
                         : ((GLOBAL const float*)array.data)[at];
}

SUBROUTINE void write_entry(Array array, int row, int column, double value) {
  if (!array.data) return;
  const size_t at = (size_t)row * array.stride + column;
  if (array.is_double) {
    ((GLOBAL double*)array.data)[at] = value;
  } else {
    ((GLOBAL float*)array.data)[at] = (float)value;
  }
}

// Loads go in fours, as a store between two would make the second wait for the first.
SUBROUTINE void read_row(Team t, Array array, int row, int vector, int count) {
  for (int first = t.worker; first < count; first += 4 * t.workers) {
    double values[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      values[k] = read_entry(array, row, min(first + k * t.workers, count - 1));
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (first + k * t.workers < count) AT(vector, first + k * t.workers) = values[k];
    }
  }
}
