// The balancer against made-up machines and work.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

extern "C" {
#include "runtime/api/schedule/balance.h"
}

namespace {

struct Model {
  static constexpr int layers = 2000;
  std::vector<double> speeds, work = std::vector<double>(layers, 1);
  std::unique_ptr<gs_balance> balance = std::make_unique<gs_balance>();
  std::mt19937 random;
  double jitter = 0;

  Model(int count, unsigned seed) : speeds(count, 1), random(seed) {
    gs_balance_start(balance.get(), count, speeds.data());
  }

  double between(double least, double most) {
    return std::uniform_real_distribution(least, most)(random);
  }

  gs_reading read() {
    gs_reading reading{};
    reading.repeats = 1;
    double end = 0;
    for (int part = 0, layer = 0; part < balance->count; part++) {
      for (end += balance->weights[part] * layers; layer < std::lround(end); layer++) {
        reading.seconds[part] += work[layer] / speeds[part];
        reading.layers[part]++;
      }
      reading.seconds[part] *= 1 + between(-jitter, jitter);
    }
    return reading;
  }

  int movesIn(int readings) {
    int moves = 0;
    for (int i = 0; i < readings; i++) {
      gs_reading reading = read();
      moves += gs_balance_judge(balance.get(), &reading).moves;
    }
    return moves;
  }

  double imbalance() {
    gs_reading reading = read();
    return *std::max_element(reading.seconds, reading.seconds + balance->count) *
           std::accumulate(speeds.begin(), speeds.end(), 0.0) /
           std::accumulate(work.begin(), work.end(), 0.0);
  }

  void addHills(int count) {
    std::fill(work.begin(), work.end(), 0.01);
    for (int hill = 0; hill < count; hill++) {
      double middle = between(0, layers), width = between(0.1, 0.3) * layers;
      for (int i = 0; i < layers; i++)
        work[i] += std::max(1 - std::pow((i - middle) / width, 2), 0.0);
    }
  }
};

TEST(Balance, FindsUnequalSpeedsAndThenRests) {
  for (unsigned seed = 0; seed < 200; seed++) {
    Model model(2 + seed % 7, seed);
    for (double &speed : model.speeds)
      speed = model.between(1, 4);
    model.movesIn(8);
    EXPECT_LT(model.imbalance(), 1.1) << seed;
    EXPECT_EQ(model.movesIn(50), 0) << seed;
  }
}

TEST(Balance, FindsUnevenWorkAndThenRests) {
  int takenForSpeed = 0;
  for (unsigned seed = 0; seed < 200; seed++) {
    Model model(2 + seed % 7, seed);
    for (int scene = 0; scene < 3; scene++) {
      model.addHills(1 + seed % 3);
      model.movesIn(24);
      EXPECT_LT(model.imbalance(), 1.12) << seed << ", scene " << scene;
      EXPECT_EQ(model.movesIn(20), 0) << seed;
    }
    auto [least, most] =
        std::minmax_element(model.balance->speeds, model.balance->speeds + model.balance->count);
    takenForSpeed += *most > 1.1 * *least;
  }
  EXPECT_LE(takenForSpeed, 4) << "two parts of even density cannot tell work from speed";
}

TEST(Balance, DoesNotChaseNoise) {
  for (unsigned seed = 0; seed < 50; seed++) {
    Model model(8, seed);
    model.jitter = 0.015;
    EXPECT_EQ(model.movesIn(200), 0) << seed;
  }
}

TEST(Balance, GivesUpOnWorkThatCannotBeShared) {
  Model model(4, 1);
  model.work[700] = 5000;
  model.movesIn(30);
  EXPECT_EQ(model.movesIn(200), 0);
}

} // namespace
