// Pure random search, the baseline: Brooks, "A discussion of random methods for seeking maxima"
// (1958).
#include "design/tune/search.hpp"

namespace dfgm::design::search {

void random_search(std::size_t n, Random& random, const Scorer& score) {
  Trials trials = scattered(32, n, random);
  for (;;) {
    score(trials);
    for (Trial& trial : trials) trial.x = random.point(n);
  }
}

}  // namespace dfgm::design::search
