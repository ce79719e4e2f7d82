// Batches of SVDs.
#include "tests/algorithms/svd/checks.hpp"
#include "tests/support/entrywise.hpp"

namespace tilewave::test {
namespace {

TEST_SUITE_BEGIN("svd");

/// The columns that each matrix gets.
struct Outputs {
  Index values, u, v;
};

template <Scalar T> Dense<T> member(const Dense<T>& batch, Index count, Index which) {
  const Index cols = batch.cols / count;
  return tabulate<T>(batch.rows, cols, [&](Index i, Index j) { return batch(i, which * cols + j); });
}

/// The matrices' norms lie far apart.
template <Scalar T> void check_batch(Testbed& bed, Shape shape, Index count, Outputs each) {
  INFO(count, " of ", shape.rows, " x ", shape.cols, ", ", each.values, " values");
  const auto a = times_powers_of_two(random_matrix<T>(shape.rows, shape.cols * count, bed.next_seed()),
                                     [&](Index, Index j) { return static_cast<int>(j / shape.cols % 3 - 1) * 100; });
  const auto layout = [&] { return bed.next_layout({*batch_tiles(shape.rows).tile, 50}); };
  const Operand<T> input(bed.runtime, a, layout());
  const Operand<Real<T>> values(bed.runtime, Dense<Real<T>>(each.values, count), layout());
  const Operand<T> u(bed.runtime, Dense<T>(shape.rows, each.u * count), layout());
  const Operand<T> v(bed.runtime, Dense<T>(shape.cols, each.v * count), layout());
  (each.u + each.v > 0 ? svd_batched(input.matrix(), values.matrix(), u.matrix(), v.matrix())
                       : svdvals_batched(input.matrix(), values.matrix()))
      .get();
  const auto [all_values, all_u, all_v] = std::tuple(values.read(), u.read(), v.read());
  for (Index k = 0; k < count; ++k) {
    CAPTURE(k);
    Spectrum expected = singular_values(member(a, count, k));
    expected.resize(each.values);
    check_triplets(member(a, count, k), member(all_u, count, k), member(all_values, count, k).elements,
                   member(all_v, count, k), expected);
  }
  CHECK(input.unchanged());
}

TEST_ON_EACH_DEVICE("each matrix of a batch gets its own SVD") {
  for (const Settings& settings : {Settings{}, Settings{.direct_threshold = 0}}) {
    Testbed bed(device, settings);
    const Index count = settings.direct_threshold ? 3 : 41;
    for_each_precision([&]<class T>() {
      check_batch<T>(bed, {12, 12}, count, {12, 12, 12});
      check_batch<T>(bed, {20, 7}, count, {7, 20, 7});
      check_batch<T>(bed, {7, 20}, count, {3, 0, 3});
      check_batch<T>(bed, {9, 8}, count, {8, 0, 0});
      check_batch<T>(bed, {3, 0}, 2, {0, 3, 0});
      check_batch<T>(bed, {4, 4}, 0, {4, 4, 4});
    });
    if (settings.direct_threshold) continue;
    check_batch<float>(bed, {100, 90}, 130, {90, 0, 0});
    check_batch<double>(bed, {150, 70}, 3, {70, 150, 70});
    check_batch<std::complex<float>>(bed, {70, 150}, 3, {9, 9, 9});
    check_batch<std::complex<double>>(bed, {140, 140}, 2, {140, 140, 0});
  }
}

TEST_ON_EACH_DEVICE("a batch's error names its first bad matrix") {
  Testbed bed(device);
  auto a = random_matrix<float>(5, 3 * 900, 1);
  const Matrix<float> values(bed.runtime, 3, 900);
  for (Index j = 3 * 699; j < 3 * 701; ++j) a(0, j) = std::numeric_limits<float>::max();
  CHECK(failure_of<InBatch>(svdvals_batched(Operand<float>(bed.runtime, a, {}).matrix(), values)).matrix == 700);
  a(3, 3 * 41 + 1) = a(0, 3 * 800) = not_a_number<float>;
  const Operand<float> input(bed.runtime, a, {});
  const auto call = svdvals_batched(input.matrix(), values);
  CHECK(failure_of<InBatch>(call).matrix == 42);
  CHECK(failure_of<NotFinite>(call).row == 4);
  CHECK(failure_of<NotFinite>(call).col == 2);
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
