// Prints each simulated family's score: scores FRAMES FIRST_SEED SEEDS
#include <cstdio>
#include <cstdlib>

#include "tests/leaks/families.h"

int main(int count, char **arguments) {
  if (count != 4) return 2;
  auto number = [&](int place) {
    return static_cast<unsigned>(std::strtoul(arguments[place], nullptr, 10));
  };
  for (const Score &score : ScoreFamilies(number(1), number(2), number(3))) {
    std::printf("%s\t%s\t%.4f\t%.4f\n", score.family.c_str(),
                score.leaks ? "leak" : "healthy", score.wrong, score.doubtful);
  }
}
