// Operands that are some rows and columns of a matrix, as the tasks of ranks on GPUs have them.
#include <random>

#include "codelets/blas/add.hpp"
#include "tests/ranks/support.hpp"

namespace tilewave::test {
namespace {

struct Choice {
  std::vector<Range> runs;
  std::vector<Index> indices;
};

/// `count` of the indices below `length`.
Choice choose(Index count, Index length, std::mt19937& random) {
  Choice choice;
  for (Index next = 0; count > 0;) {
    const auto gap = static_cast<Index>(random() % std::min<Index>(length - next - count + 1, 6));
    const Range run{next + gap, std::min<Index>(count, 1 + static_cast<Index>(random() % 7))};
    choice.runs.push_back(run);
    for (next = run.first; next < run.end(); ++next, --count) choice.indices.push_back(next);
  }
  return choice;
}

TEST_CASE("a task may select rows and columns of matrices, wherever they lie") {
  constexpr Index n = 29;
  std::mt19937 random(1);
  const auto terms = tabulate<double>(n, n, [](Index i, Index j) { return double(i + n * j); });
  const auto place = [](Dense<double>& whole, const Distribution& layout, bool is_dealt) {
    return is_dealt ? spread(whole, layout) : wrap(shared_runtime(), whole.elements.data(), n, n, whole.ld(), {9});
  };
  for (const Distribution& layout : distributions(5)) {
    for (int trial = 0; trial < 12; ++trial) {
      CAPTURE(trial);
      const Shape shape{1 + static_cast<Index>(random() % 16), 1 + static_cast<Index>(random() % 16)};
      const std::array from{choose(shape.rows, n, random), choose(shape.cols, n, random)};
      const std::array to{choose(shape.rows, n, random), choose(shape.cols, n, random)};
      const auto build = [=](const Graph& graph, const Tiles<double>& term, const Tiles<double>& sum) {
        for (int pass = 0; pass < 2; ++pass) {  // The second reads the first one's copy.
          graph.submit(codelets::Add<double>{1},
                       Tiles<double>(detail::select(term.region(), from[0].runs, from[1].runs)),
                       Tiles<double>(detail::select(sum.region(), to[0].runs, to[1].runs)));
        }
      };
      Dense<double> input = terms;
      Dense<double> output = constant_matrix<double>(n, n, 1);
      Dense<double> expected = output;
      for (Index j = 0; j < shape.cols; ++j) {
        for (Index i = 0; i < shape.rows; ++i)
          expected(to[0].indices[i], to[1].indices[j]) += 2 * terms(from[0].indices[i], from[1].indices[j]);
      }
      const auto sum = place(output, layout, trial % 3 != 0);
      submit("add", build, place(input, {.tile = 4}, trial % 3 != 1), sum).get();
      CHECK(identical(collected(sum), expected));
    }
  }
}

}  // namespace
}  // namespace tilewave::test
