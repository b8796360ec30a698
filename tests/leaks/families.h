// Families of simulated histories, each healthy or leaking by construction.
// Every seed draws the family's parameters, its noise and its frames' times.
#ifndef HCEN_TESTS_LEAKS_FAMILIES_H
#define HCEN_TESTS_LEAKS_FAMILIES_H

#include <cstddef>
#include <string>
#include <vector>

struct Score {
  std::string family;
  bool leaks;
  double wrong;     // The share of seeds with the wrong verdict,
  double doubtful;  // and of those on which the verdict was not certain.
};

std::vector<Score> ScoreFamilies(size_t frames, unsigned first_seed,
                                 unsigned seeds);

// The mean of `wrong` over the leaking families, or over the healthy ones.
double MeanWrong(const std::vector<Score> &scores, bool leaks);

#endif
