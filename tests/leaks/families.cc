#include "tests/leaks/families.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

extern "C" {
#include "lib/findings/shape.h"
}

namespace {

// The standard library's distributions differ between implementations.
class Dice {
 public:
  explicit Dice(unsigned seed) : bits_(seed) {}
  double Between(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits_()) + .5) / 0x1p32;
  }
  double Normal() {
    double radius = std::sqrt(-2 * std::log(Between(0, 1)));
    return radius * std::cos(Between(0, 2 * M_PI));
  }

 private:
  std::mt19937 bits_;
};

// Megabytes, given the share of the run that has passed. Called in time order.
using Curve = std::function<double(double)>;

double Tooth(double t, double teeth) { return std::fmod(t * teeth, 1.0); }

// Noise that keeps the share `memory` of itself from frame to frame.
Curve Drift(Dice &dice, double deviation, double memory) {
  return [&dice, deviation, memory, x = dice.Normal()](double) mutable {
    x = memory * x + std::sqrt(1 - memory * memory) * dice.Normal();
    return deviation * x;
  };
}

// Counts the events so far, of `count` that fall unevenly through the run.
Curve Events(Dice &dice, int count, double takes = 1e-9) {
  std::vector<double> times;
  times.reserve(count);
  for (int i = 0; i < count; i++) {
    times.push_back((i + dice.Between(.15, .85)) / count);
  }
  return [=](double t) {
    double sum = 0;
    for (double time : times) sum += std::clamp((t - time) / takes, 0.0, 1.0);
    return sum;
  };
}

Curve Bursts(Dice &dice) {
  Curve events = Events(dice, static_cast<int>(dice.Between(2, 7)));
  double lasts = dice.Between(.02, .07);
  return [=](double t) { return events(t) - events(t - lasts); };
}

struct Family {
  const char *name;
  bool leaks;
  std::function<Curve(Dice &)> draw;
  size_t holders = 1;  // Histories judged side by side; only the first leaks.
};

// `a` and `b` are drawn from their ranges; `f` is a curve to build on.
#define FAMILY(a_low, a_high, b_low, b_high, curve, formula)             \
  [](Dice &dice) -> Curve {                                              \
    [[maybe_unused]] double a = dice.Between(a_low, a_high);             \
    [[maybe_unused]] double b = dice.Between(b_low, b_high);             \
    [[maybe_unused]] Curve f = curve;                                    \
    return [=]([[maybe_unused]] double t) -> double { return formula; }; \
  }
#define JITTER Drift(dice, dice.Between(0, .01), 0)
#define WHITE Drift(dice, 1, 0)

const Family kFamilies[] = {
    {"level", false, FAMILY(0, 1, 0, 0, WHITE, 5 + a * f(t))},
    {"bounded queue", false, FAMILY(0, 0, 0, 0, Drift(dice, 1, .8), 5 + f(t))},
    {"twelve bounded queues", false,
     FAMILY(0, 0, 0, 0, Drift(dice, 1, .8), 5 + f(t)), 12},
    {"start-up, then a bounded queue", false,
     FAMILY(.05, .2, 5, 20, Drift(dice, 1, .8),
            std::min(t / a, 1.0) * (b + f(t)))},
    {"200 noisy holders", false,
     FAMILY(0, 0, 0, 0, Drift(dice, 1, .5), 5 + f(t)), 200},
    {"warm-up", false,
     FAMILY(.05, .8, 0, 0, JITTER, std::min(t / a, 1.0) + f(t))},
    {"cache of a fixed key space", false,
     FAMILY(2, 10, 0, 0, Drift(dice, .002, 0), 1 - std::exp(-a * t) + f(t))},
    {"logarithm", false,
     FAMILY(20, 200, 0, 0, Drift(dice, .002, 0), std::log(1 + a * t) + f(t))},
    {"step", false, FAMILY(.05, 1, 0, 0, JITTER, 1 + (t > a) + f(t))},
    {"two or three steps", false,
     FAMILY(0, 0, 0, 0, Events(dice, static_cast<int>(dice.Between(2, 4))),
            1 + f(t))},
    {"sawtooth", false,
     FAMILY(1.8, 9, 0, 1, JITTER, 1 + Tooth(t + b, a) + f(t))},
    {"warm-up, then sawtooth", false,
     FAMILY(3, 8, .05, .3, JITTER,
            2 * std::min(t / b, 1.0) + Tooth(t, a) + f(t))},
    {"ever larger batches", false,
     FAMILY(2.5, 6, 0, 0, JITTER, 1 + std::ceil(t * a) * Tooth(t, a) + f(t))},
    {"one batch", false,
     FAMILY(0, .3, .5, .85, JITTER, 1 + (t > a && t < b ? t - a : 0) + f(t))},
    {"bursts", false, FAMILY(1, 10, 0, 0, Bursts(dice), 1 + a * f(t))},
    {"waves", false,
     FAMILY(12, 40, 0, 7, JITTER, 2 + std::sin(a * t + b) + f(t))},
    {"drain", false, FAMILY(.3, 1, 0, 0, JITTER, 1.1 - a * t + f(t))},

    {"line", true, FAMILY(0, 10, 0, 0, JITTER, a + t + f(t))},
    {"noisy line", true, FAMILY(.02, .1, 0, 0, WHITE, 2 + t + a * f(t))},
    {"line under drift", true,
     FAMILY(0, 0, 0, 0, Drift(dice, .05, .7), 1 + t + f(t))},
    {"line among 200 holders", true, FAMILY(0, 0, 0, 0, JITTER, 1 + t + f(t)),
     200},
    {"accelerating", true,
     FAMILY(1.5, 4, 0, 0, JITTER, .1 + std::pow(t, a) + f(t))},
    {"square root", true,
     FAMILY(0, 0, 0, 0, Drift(dice, .002, 0), std::sqrt(t) + f(t))},
    {"late start", true,
     FAMILY(.3, .7, 0, 0, JITTER, 1 + std::max(t - a, 0.0) + f(t))},
    {"warm-up, then line", true,
     FAMILY(.03, .25, 1, 5, JITTER, b *std::min(t / a, 1.0) + t + f(t))},
    {"line that dips once", true,
     FAMILY(.3, .7, .1, .4, JITTER, 1 + t - (t > a) * a * b + f(t))},
    {"line with a step", true,
     FAMILY(.1, .9, 1, 10, JITTER, 1 + t + (t > a) * b + f(t))},
    {"line under bursts", true,
     FAMILY(1, 5, 0, 0, Bursts(dice), 1 + t + a * f(t))},
    {"floor under a sawtooth", true,
     FAMILY(3.5, 7, 1.5, 3, JITTER, 1 + b * t + Tooth(t, a) + f(t))},
    {"staircase", true,
     FAMILY(0, 0, 0, 0, Events(dice, static_cast<int>(dice.Between(5, 13))),
            1 + f(t))},
    {"leak under bursts of load", true,
     FAMILY(.5, 2, 0, 0, Events(dice, 6, .04), a *t + f(t))},
    {"doubling array", true,
     FAMILY(1, 2, 0, 0, nullptr, std::exp2(std::ceil(std::log2(t *a))))},
    {"array that doubles from a later start", true,
     FAMILY(1, 2, .02, .15, nullptr,
            t > b ? std::exp2(std::ceil(std::log2((t - b) * a))) : 0)},
    {"line, then exit", true,
     FAMILY(.94, .99, 0, 0, JITTER, t < a ? 1 + t + f(t) : .1)},
};

// Frames are one interval apart, give or take a third. In every other history
// the interval also trebles through the run, as under a budget.
hcen_history Sample(const Curve &curve, size_t frames, Dice &dice) {
  hcen_history history = {};
  double spreading = dice.Between(0, 1) < .5 ? 0 : .5;
  for (size_t i = 1; i <= frames; i++) {
    double even = (static_cast<double>(i) - dice.Between(0, 2.0 / 3)) /
                  static_cast<double>(frames);
    double t = even * (1 - spreading + spreading * even);
    hcen_history_append(&history, {10 * t, 1e6 * std::max(curve(t), 0.0)});
  }
  return history;
}

Score ScoreFamily(const Family &family, size_t frames, unsigned first_seed,
                  unsigned seeds) {
  Score score = {family.name, family.leaks, 0, 0};
  for (unsigned seed = first_seed; seed < first_seed + seeds; seed++) {
    Dice dice(seed);
    bool leaks = false;
    bool doubtful = false;
    for (size_t i = 0; i < (family.leaks ? 1 : family.holders); i++) {
      hcen_history history = Sample(family.draw(dice), frames, dice);
      hcen_shape shape = hcen_shape_of(&history, family.holders);
      leaks |= hcen_shape_leaks(shape.kind);
      doubtful |= shape.doubt != HCEN_DOUBT_NONE;
    }
    score.wrong += (leaks != family.leaks) / static_cast<double>(seeds);
    score.doubtful += doubtful / static_cast<double>(seeds);
  }
  return score;
}

}  // namespace

std::vector<Score> ScoreFamilies(size_t frames, unsigned first_seed,
                                 unsigned seeds) {
  std::vector<Score> scores;
  for (const Family &family : kFamilies) {
    scores.push_back(ScoreFamily(family, frames, first_seed, seeds));
  }
  return scores;
}

double MeanWrong(const std::vector<Score> &scores, bool leaks) {
  double sum = 0;
  double count = 0;
  for (const Score &score : scores) {
    if (score.leaks != leaks) continue;
    sum += score.wrong;
    count++;
  }
  return sum / count;
}
