#include "codelets/host/crew.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>
#include <thread>

namespace tilewave::test {
namespace {

using namespace codelets;

TEST_CASE("a crew does each share once, however many assist and whenever they come") {
  constexpr Index size = 5;
  for (const Index assistants : {0, 1, 4}) {
    const auto crew = std::make_shared<Crew>(size);
    std::vector<std::jthread> threads;
    const Leader leader(crew);
    std::vector<Index> done(size);
    std::vector<std::thread::id> workers(size);
    for (Index rounds = 1; rounds < 50 || std::ssize(std::set(workers.begin(), workers.end())) <= assistants;
         ++rounds) {
      if (rounds % 10 == 0 && std::ssize(threads) < assistants) threads.emplace_back([&] { crew->assist(); });
      leader.share_out([&](Index share) {
        ++done[share];
        workers[share] = std::this_thread::get_id();
      });
      REQUIRE(std::ranges::count(done, rounds) == size);
    }

    std::vector<int> visits(103);
    leader.for_each_piece(103, 8, [&](Range piece) {
      for (Index i = piece.first; i < piece.end(); ++i) ++visits.at(i);
    });
    CHECK(std::ranges::count(visits, 1) == 103);
    const auto fail = [](Index share) {
      if (share == 1) throw std::bad_alloc();
    };
    CHECK_THROWS_AS(leader.share_out(fail), std::bad_alloc);
  }
}

TEST_CASE("an assistant whose leader does not come gives up its worker") {
  const auto crew = std::make_shared<Crew>(2);
  crew->assist();
  std::vector<int> done(2);
  Leader(crew).share_out([&](Index share) { ++done[share]; });
  CHECK(done == std::vector{1, 1});
}

}  // namespace
}  // namespace tilewave::test
