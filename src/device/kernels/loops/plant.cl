// The plant and its surroundings.

enum { MEASUREMENT_STREAM, PROCESS_STREAM };

// The run whose noise a lane draws. One past the end repeats the last.
#define RUN (first + min(t.sample, count - 1))

// Box and Muller's normal number, from the first two words of Philox4x32-10.
SUBROUTINE double noise(Team t, int run, int step, int stream, int entry, double deviation) {
  if (deviation == 0) return 0;
  unsigned a = run, b = step, c = entry, d = stream;
#pragma unroll
  for (unsigned turn = 0; turn < 10; ++turn) {
    const unsigned long first = 0xD2511F53UL * a, second = 0xCD9E8D57UL * c;
    a = (unsigned)(second >> 32) ^ b ^ (LOOP->seed_low + turn * 0x9E3779B9U);
    b = (unsigned)second;
    c = (unsigned)(first >> 32) ^ d ^ (LOOP->seed_high + turn * 0xBB67AE85U);
    d = (unsigned)first;
  }
  const double radius = sqrt(-2 * log(((a >> 9) + 0.5) * 0x1p-23));
  return deviation * radius * cospi(((b >> 9) + 0.5) * 0x1p-22);
}

// amplitude·series + level
SUBROUTINE double channel_at(Team t, int channel, int step, int i) {
  const Series series = LOOP->series[channel];
  double level = 0;
  for (int k = 0; k < LOOP->changes && AT(series.jumps, k) <= step; ++k) {
    level = AT(series.jumps + LOOP->changes, k * series.width + i);
  }
  const size_t place = (size_t)min(step, series.rows - 1) * series.width + i;
  return OWN(amplitude, 0) * TABLE(double, LOOP, series.values)[place] + level;
}

// Finishes y from the product that lies in its place.
FUNCTION void finish_output(Team t, int step, int i) {
  const double disturbance = channel_at(t, OUTPUT_DISTURBANCE, step, i);
  OWN(y, i) = OWN(output_gain, i) * OWN(y, i) + disturbance;
}

// What the plant gets of a move.
FUNCTION void actuate(Team t, int step, int j, double move) {
  const double w = OWN(w, j) = move + OWN(lag, j) * (OWN(w, j) - move);
  OWN(a, j) = OWN(input_gain, j) * w + channel_at(t, INPUT_DISTURBANCE, step, j);
}
