#include "compile/graph.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <stdexcept>
#include <string>

namespace smfit::compile {
namespace {

slot_count at_most(std::size_t count) {
  return [count](std::size_t) { return count; };
}

std::string failure_of(graph& steps, std::size_t slots) {
  try {
    steps.run(at_most(slots));
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }
  return "";
}

TEST(Graph, OneSlotRunsTheStepsInTheOrderOfAdding) {
  graph steps;
  std::string order;
  const graph::node first = steps.add(3, {}, [&] { order += 'a'; });
  steps.add(2, {{first}}, [&] { order += 'b'; });
  steps.add(1, {}, [&] { order += 'c'; });
  steps.run(at_most(0));
  EXPECT_EQ(order, "abc");
}

TEST(Graph, AnAnnouncementStartsAStepBeforeTheOtherEnds) {
  graph steps;
  std::promise<void> host_has_run;
  graph::node cicc = 0;
  cicc = steps.add(1, {}, [&] {
    steps.announce(cicc);
    host_has_run.get_future().wait();
  });
  steps.add(2, {{cicc, graph::stage::announced}}, [&] {
    EXPECT_FALSE(steps.has({cicc}));
    host_has_run.set_value();
  });
  steps.run(at_most(2));
  EXPECT_TRUE(steps.has({cicc}));
}

TEST(Graph, TheFailureOfTheEarliestPlaceIsThrown) {
  for (const std::size_t slots : {1, 4}) {
    graph steps;
    steps.add(5, {}, [] { throw std::runtime_error("late"); });
    steps.add(2, {}, [] { throw std::runtime_error("early"); });
    EXPECT_EQ(failure_of(steps, slots), "early");
  }
}

TEST(Graph, NothingLaterStartsAfterAFailure) {
  graph steps;
  int count = 0;
  const graph::node failing = steps.add(2, {}, [] { throw std::runtime_error("failed"); });
  steps.add(3, {}, [&] { ++count; });
  steps.add(1, {{failing}}, [&] { ++count; });
  EXPECT_EQ(failure_of(steps, 1), "failed");
  EXPECT_EQ(count, 0);
}

TEST(Graph, AStepThatAwaitsAFailedOneEndsQuietly) {
  graph steps;
  std::atomic<bool> went_on{false};
  const graph::node failing = steps.add(2, {}, [] { throw std::runtime_error("failed"); });
  steps.add(1, {}, [&] {
    steps.await({failing});
    went_on = true;
  });
  EXPECT_EQ(failure_of(steps, 2), "failed");
  EXPECT_FALSE(went_on);
}

TEST(Graph, ItAsksForNoMoreSlotsThanItHasWork) {
  graph steps;
  const graph::node first = steps.add(1, {}, [] {});
  steps.add(2, {{first}}, [] {});
  std::vector<std::size_t> asked;
  steps.run([&](std::size_t wanted) { return asked.emplace_back(wanted); });
  EXPECT_EQ(*std::max_element(asked.begin(), asked.end()), 1U);
  EXPECT_EQ(asked.back(), 0U);
}

}  // namespace
}  // namespace smfit::compile
