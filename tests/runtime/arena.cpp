#include "runtime/memory/arena.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <span>

namespace tilewave::test {
namespace {

using detail::Arena;
using detail::Block;

constexpr std::size_t unit = Arena::alignment;

/// Chunks of 16 units, of which only so many can be had.
struct Source {
  Arena arena{16 * unit, [this](std::size_t bytes) { return obtain(bytes); }};
  std::vector<std::weak_ptr<std::vector<std::byte>>> given;
  std::size_t most = 1000;

  Block obtain(std::size_t bytes) {
    if (given.size() == most) return nullptr;
    const auto chunk = std::make_shared<std::vector<std::byte>>(bytes);
    given.emplace_back(chunk);
    return {chunk, chunk->data()};
  }
};

TEST_CASE("an arena's blocks never overlap") {
  Source source;
  std::mt19937 random(1);
  std::vector<std::pair<Block, std::size_t>> blocks(20);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t slot = random() % blocks.size();
    const auto mark = static_cast<std::byte>(slot);
    auto& [block, bytes] = blocks[slot];
    REQUIRE(std::ranges::count(std::span(block.get(), bytes), mark) == bytes);
    bytes = random() % (20 * unit);
    block = source.arena.take(bytes);
    std::ranges::fill(std::span(block.get(), bytes), mark);
  }
  CHECK(source.given.size() < 50);
}

TEST_CASE("an arena joins the gaps that neighbours leave, and says when it is full") {
  Source source;
  source.most = 1;
  Block first = source.arena.take(4 * unit - 1);
  Block second = source.arena.take(4 * unit);
  const Block third = source.arena.take(8 * unit);
  const std::byte* start = first.get();
  CHECK(third.get() == start + 8 * unit);
  CHECK(source.arena.take(1) == nullptr);
  first = nullptr;
  CHECK(source.arena.take(8 * unit) == nullptr);
  second = nullptr;
  CHECK(source.arena.take(8 * unit).get() == start);
}

TEST_CASE("trimming an arena frees each chunk with its last block") {
  Source source;
  Block kept = source.arena.take(16 * unit);
  source.arena.take(unit);
  REQUIRE(source.given.size() == 2);
  CHECK_FALSE(source.given[1].expired());
  CHECK(source.arena.trim());
  CHECK_FALSE(source.arena.trim());
  CHECK(source.given[1].expired());
  CHECK_FALSE(source.given[0].expired());
  kept = nullptr;
  CHECK(source.given[0].expired());
}

}  // namespace
}  // namespace tilewave::test
