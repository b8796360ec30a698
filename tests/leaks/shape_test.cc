// Each kind of history is a formula, seen at many seeded sets of uneven times.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "tests/leaks/families.h"

extern "C" {
#include "lib/findings/shape.h"
}

namespace {

constexpr double kSeconds = 10;
constexpr double kMegabyte = 1e6;

// Megabytes, given the share of the run that has passed.
using Curve = std::function<double(double share, std::mt19937 &random)>;

double Uniform(std::mt19937 &random) {
  return static_cast<double>(random()) / 4294967296.0;
}

double Tooth(double share, double teeth) {
  return std::fmod(share * teeth, 1.0);
}

// A step that takes a twenty-fifth of the run.
double Ramp(double share, double from) {
  return std::clamp((share - from) * 25, 0.0, 1.0);
}

// Frames are one interval apart, give or take a third.
hcen_shape ShapeOf(const Curve &curve, size_t frames, unsigned seed) {
  std::mt19937 random(seed);
  hcen_history history = {};
  history.count = frames;
  for (size_t i = 0; i < frames; i++) {
    double share = (static_cast<double>(i + 1) - Uniform(random) * 2 / 3) /
                   static_cast<double>(frames);
    double bytes = kMegabyte * curve(share, random);
    history.samples[i] = {share * kSeconds, bytes};
  }
  return hcen_shape_of(&history, 1);
}

struct Case {
  const char *name;
  const char *shape;    // Given plenty of frames.
  size_t least_frames;  // For the verdict to be right.
  Curve curve;
};

#define CURVE(formula)          \
  []([[maybe_unused]] double t, \
     [[maybe_unused]] std::mt19937 &random) -> double { return formula; }

const Case kCases[] = {
    {"Line", "growing", 6, CURVE(t)},
    {"LineThenWindDown", "growing", 10, CURVE(t < .85 ? t : (1 - t) * 5)},
    {"LineAfterALargeStart", "growing", 10, CURVE(std::min(t * 900, 50.0) + t)},
    {"LineWithAStep", "growing", 12, CURVE(t + (t > .55 ? 30 : 0))},
    {"LineWithASpike", "growing", 15, CURVE(t + (t > .4 && t < .46 ? 9 : 0))},
    {"LineWithNoise", "growing", 12, CURVE(t + .04 * Uniform(random))},
    {"LineFromHalfway", "growing", 12, CURVE(1 + std::max(t - .5, 0.0))},
    {"LineSlowedByLoad", "growing", 10, CURVE(t < .6 ? t : .6 + (t - .6) * .4)},
    {"SquareRoot", "growing", 8, CURVE(std::sqrt(t))},
    {"Square", "growing", 8, CURVE(t *t)},
    {"Bursts", "growing", 20, CURVE(std::floor(t * 7.5))},
    {"DoublingArray", "growing", 60,
     CURVE(std::exp2(std::ceil(std::log2(t * 1.5))))},
    {"DoublingArrayLongAfterItsLastStep", "growing", 50,
     CURVE(std::exp2(std::ceil(std::log2(t * 1.7))))},
    {"FloorUnderTeeth", "rising-floor", 60, CURVE(t + Tooth(t, 6.5))},
    {"LowFloorUnderTeeth", "rising-floor", 200, CURVE(t / 4 + Tooth(t, 5.5))},
    {"FloorUnderNoise", "rising-floor", 100, CURVE(2 * t + Uniform(random))},

    {"Constant", "level", 6, CURVE(5)},
    {"Jitter", "level", 12, CURVE(5 + Uniform(random) / 10)},
    {"FastWarmUp", "warm-up", 6, CURVE(std::min(t, .2))},
    {"SlowWarmUp", "warm-up", 12, CURVE(std::min(t, .75))},
    {"FadingWarmUp", "warm-up", 8, CURVE(1 - std::exp(-4 * t))},
    {"Step", "step", 6, CURVE(t < .5 ? 1 : 4)},
    {"ThreeSteps", "step", 10, CURVE(1 + (t > .3) + (t > .55) + (t > .8))},
    {"ThreeSlowSteps", "step", 40,
     CURVE(1 + Ramp(t, .35) + Ramp(t, .58) + Ramp(t, .82))},
    {"StepAtTheEnd", "late-rise", 6, CURVE(t < .93 ? 1 : 4)},
    {"TwoTeeth", "sawtooth", 12, CURVE(Tooth(t, 1.99))},
    {"ThreeTeeth", "sawtooth", 10, CURVE(Tooth(t, 2.9))},
    {"FiveTeeth", "sawtooth", 12, CURVE(Tooth(t, 4.875))},
    {"TeethAfterWarmUp", "sawtooth", 12,
     CURVE(std::min(t * 5, 1.0) + Tooth(t, 3.9))},
    {"GrowingTeeth", "sawtooth", 20,
     CURVE(std::ceil(t * 2.99) * Tooth(t, 2.99))},
    {"Noise", "wandering", 12, CURVE(Uniform(random))},
    {"UnevenWaves", "wandering", 20,
     CURVE(4 + std::sin(t * 25) + std::sin(t * 5 - 2))},
    {"Waves", "wandering", 12, CURVE(2 + std::sin(t * 20))},
    {"Backlog", "spike", 12, CURVE(t < .6 ? t : (1 - t) * 1.5)},
    {"Drain", "falling", 6, CURVE(1 - t)},
};

bool Leaks(const std::string &shape) {
  return shape == "growing" || shape == "rising-floor";
}

class Shapes : public testing::TestWithParam<Case> {};

TEST_P(Shapes, GetTheirWordFromPlentyOfFrames) {
  EXPECT_STREQ(hcen_shape_word(ShapeOf(GetParam().curve, 250, 1).kind),
               GetParam().shape);
}

// Chance can make a few frames look like anything: one in a hundred may be
// wrong.
TEST_P(Shapes, GetTheirVerdictHoweverTheFramesFall) {
  for (size_t frames : {6, 8, 10, 12, 15, 20, 30, 40, 50, 60, 100, 200}) {
    if (frames < GetParam().least_frames) continue;
    std::vector<unsigned> wrong_seeds;
    for (unsigned seed = 0; seed < 200; seed++) {
      hcen_shape shape = ShapeOf(GetParam().curve, frames, seed);
      if (hcen_shape_leaks(shape.kind) != Leaks(GetParam().shape)) {
        wrong_seeds.push_back(seed);
      }
    }
    EXPECT_LE(wrong_seeds.size(), 2u)
        << frames << " frames, first at seed " << wrong_seeds[0];
  }
}

INSTANTIATE_TEST_SUITE_P(Histories, Shapes, testing::ValuesIn(kCases),
                         [](const auto &each) { return each.param.name; });

TEST(Shape, IsUnknownBelowSixFrames) {
  EXPECT_EQ(ShapeOf(CURVE(t), 5, 1).kind, HCEN_SHAPE_UNKNOWN);
}

TEST(Shape, AWarmUpDoesNotMakeThreeStepsALeak) {
  Curve curve = CURVE(std::min(t * 8, 1.0) + (t > .3) + (t > .55) + (t > .8));
  for (size_t frames : {20, 30, 60}) {
    for (unsigned seed = 0; seed < 200; seed++) {
      ASSERT_FALSE(hcen_shape_leaks(ShapeOf(curve, frames, seed).kind))
          << frames << " frames, seed " << seed;
    }
  }
}

hcen_shape_kind KindOf(const std::vector<double> &evenly_spaced) {
  hcen_history history = {};
  for (double bytes : evenly_spaced) {
    double seconds = static_cast<double>(history.count);
    history.samples[history.count++] = {seconds, bytes};
  }
  return hcen_shape_of(&history, 1).kind;
}

// Five frames to a tooth, and the run ends just after a drop.
TEST(Shape, TheLastTroughCountsThoughItLooksLikeAWindDown) {
  EXPECT_EQ(KindOf({284,  752,  1127, 1410, 1784, 565,  940,  1223, 1597, 2065,
                    752,  1035, 1502, 1877, 2160, 849,  1315, 1690, 1973, 2347,
                    1127, 1502, 1785, 2159, 2627, 1409, 1784, 2066, 2441, 2909,
                    1409, 2065, 2348, 2722, 3096, 3475, 2159}),
            HCEN_SHAPE_RISING_FLOOR);
}

TEST(Shape, APeakOfJitterNearTheEndIsNotGrowth) {
  EXPECT_EQ(KindOf({250,  700,  1150, 1600, 2050, 2500, 2950, 3400, 3850, 4200,
                    4414, 4436, 4408, 4458, 4418, 4409, 4431, 4412, 4437, 4483,
                    4442, 4496, 4456, 4596, 4462, 4413, 4408, 4419}),
            HCEN_SHAPE_WARM_UP);
}

TEST(Shape, RateLeavesOutWarmUpWaitingJumpsAndWindDown) {
  const double rate = kMegabyte / kSeconds;
  for (const Curve &curve :
       {Curve(CURVE(t)), Curve(CURVE(std::min(t * 900, 50.0) + t)),
        Curve(CURVE(t + (t > .55 ? 30 : 0))), Curve(CURVE(t < .95 ? t : 0)),
        Curve(CURVE(std::max(t - .6, 0.0))), Curve(CURVE(t + Tooth(t, 6.5)))}) {
    EXPECT_NEAR(ShapeOf(curve, 250, 1).bytes_per_second, rate, rate / 20);
  }
}

// As recorded from a program that loads a table and then leaks 1,800 a second.
TEST(Shape, AStartUpWithMostOfTheFramesIsNeitherTheRateNorTheRise) {
  hcen_history history = {};
  for (hcen_sample sample : std::vector<hcen_sample>{{.01, 2520},
                                                     {.03, 2885},
                                                     {.05, 3481},
                                                     {.08, 4235},
                                                     {.12, 4549},
                                                     {.2, 6273},
                                                     {.27, 11498},
                                                     {.89, 16495},
                                                     {1.38, 17387},
                                                     {1.6, 17781},
                                                     {1.88, 18293}}) {
    hcen_history_append(&history, sample);
  }
  hcen_shape shape = hcen_shape_of(&history, 1);
  EXPECT_EQ(shape.kind, HCEN_SHAPE_GROWING);
  EXPECT_NEAR(shape.bytes_per_second, 1800, 50);
  EXPECT_NEAR(shape.rise_bytes, 1800, 50);
}

TEST(Shape, AStartUpAndOneLateFrameAreNoLeak) {
  for (double last : {629, 630, 684}) {
    hcen_history history = {};
    for (hcen_sample sample : std::vector<hcen_sample>{{.03, 216},
                                                       {.1, 365},
                                                       {.15, 369},
                                                       {.2, 432},
                                                       {.25, 530},
                                                       {.32, 577},
                                                       {.37, 630},
                                                       {2.31, last}}) {
      hcen_history_append(&history, sample);
    }
    EXPECT_FALSE(hcen_shape_leaks(hcen_shape_of(&history, 1).kind)) << last;
  }
}

TEST(Shape, FramesThatShareOneTimeDoNotLeak) {
  hcen_history history = {};
  for (history.count = 0; history.count < 20; history.count++) {
    double bytes = kMegabyte * static_cast<double>(history.count);
    history.samples[history.count] = {1, bytes};
  }
  EXPECT_FALSE(hcen_shape_leaks(hcen_shape_of(&history, 1).kind));
}

TEST(Shape, MeetsItsTargetsOnTheSimulatedFamilies) {
  for (size_t frames : {30, 100}) {
    std::vector<Score> scores = ScoreFamilies(frames, 1, 50);
    EXPECT_LE(MeanWrong(scores, false), 0.01) << frames;
    EXPECT_LE(MeanWrong(scores, true), 0.03) << frames;
  }
}

}  // namespace
