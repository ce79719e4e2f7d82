// Each driver on random matrices of many shapes, precisions and layouts.
#include "tests/algorithms/linear/checks.hpp"
#include "tilewave/blas.hpp"
#include "tilewave/eigen.hpp"
#include "tilewave/worker.hpp"

namespace tilewave::test {
namespace {

TEST_SUITE_BEGIN("linear");

constexpr Shape shapes[] = {{0, 0}, {0, 5},   {5, 0},    {1, 1},    {1, 20},   {20, 1},
                            {2, 2}, {32, 32}, {45, 100}, {100, 45}, {130, 130}};
constexpr Index orders[] = {0, 1, 2, 32, 75};

TEST_ON_EACH_DEVICE("LU and QR factor matrices of any shape, in place or on a copy") {
  Testbed bed(device, {.cpus = 3});  // Several cores share a wide panel.
  for_each_precision([&]<class T>() {
    for (const auto [rows, cols] : shapes) {
      for (const bool keep_input : {false, true}) {
        const auto a = random_matrix<T>(rows, cols, bed.next_seed());
        check_lu(bed, a, {.keep_input = keep_input}, bed.next_layout());
        check_qr(bed, a, {.keep_input = keep_input}, bed.next_layout());
      }
    }
    check_lu(bed, random_matrix<T>(2200, 330, 1), {}, bed.next_layout({150}));
    check_qr(bed, random_matrix<T>(4200, 200, 1), {}, bed.next_layout({150}));
  });
  check_lu(bed, random_matrix<double>(1300, 1300, 1), {}, {.tile = 1100});
}

TEST_ON_EACH_DEVICE("LU and QR are right with any lookahead, streams and scheduler") {
  const auto a = random_matrix<double>(200, 200, 1);
  for (const Settings& settings : {Settings{.streams = 1, .lookahead = 0}, {.lookahead = 3}, {.sched = "lws"}}) {
    Testbed bed(device, settings);
    check_lu(bed, a, {}, bed.next_layout({16}));
    check_qr(bed, a, {}, bed.next_layout({16}));
  }
}

TEST_ON_EACH_DEVICE("solve takes A, its transpose and its adjoint") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const Index n : orders) {
      for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
        const auto a = random_matrix<T>(n, n, bed.next_seed());
        check_general_solve(bed, a, 1, {.op = op}, bed.next_layout());
        check_general_solve(bed, a, n == 2 ? 0 : 37, {.op = op, .keep_input = true}, bed.next_layout());
      }
    }
  });
}

TEST_ON_EACH_DEVICE("least_squares solves tall, square and wide systems") {
  Testbed bed(device);
  for_each_precision([&]<class T>() {
    for (const auto [rows, cols] : shapes) {
      const auto a = random_matrix<T>(rows, cols, bed.next_seed());
      check_least_squares(bed, a, 1, {}, bed.next_layout());
      check_least_squares(bed, a, 19, {.keep_input = true}, bed.next_layout());
    }
  });
}

template <DoubleScalar T> void check_refinement(Testbed& bed) {
  for (const Arithmetic asked : {Arithmetic::tf32, Arithmetic::bf16x3, Arithmetic::fp32, Arithmetic::fp64}) {
    const Arithmetic used = bed.device == Device::cpu ? std::max(asked, Arithmetic::fp32) : asked;
    for (const auto [n, columns] : {Shape{1, 1}, {45, 0}, {45, 70}, {300, 2}}) {
      const auto a = random_matrix<T>(n, n, bed.next_seed());
      const MixedResult result = check_mixed_solve(bed, a, columns, {asked}, bed.next_layout({32, 100, std::nullopt}));
      CHECK(result.arithmetic == used);
      CHECK((result.iterations > 0) == (asked != Arithmetic::fp64 && columns > 0));
    }
  }
  CHECK(check_mixed_solve(bed, Dense<T>(0, 0), 2, {}, {}).iterations == 0);
}

TEST_ON_EACH_DEVICE("solve_mixed refines to double precision") {
  Testbed bed(device);
  check_refinement<double>(bed);
  check_refinement<std::complex<double>>(bed);
}

TEST_CASE("matrices larger than the GPU's memory are solved within the cap on the GPU" * needs_gpu()) {
  constexpr Index n = 1500;
  constexpr std::size_t whole = n * n * sizeof(double);
  const auto a = random_matrix<double>(n, n, 1);
  const auto definite = random_positive_definite<double>(n, 2);
  for (const std::size_t cap : {whole * 3 / 4, whole / 2, whole / 4}) {
    const Memory memory = cap > whole / 2 ? Memory::pageable : Memory::pinned;
    CAPTURE(cap);
    Testbed bed(Device::gpu, {.gpu_memory = cap});
    const Layout layout{.memory = memory, .tile = 128};
    check_lu(bed, a, {}, layout);
    check_qr(bed, a, {}, layout);
    const Triangle triangle = memory == Memory::pinned ? Triangle::lower : Triangle::upper;
    const Operand<double> factor(bed.runtime, definite, layout, triangle);
    if (triangle == Triangle::lower) {
      bed.finish(cholesky(factor.matrix()));
    } else {
      bed.finish(factor_cholesky(factor.matrix(), {triangle}));
    }
    CHECK(cholesky_ratio(definite, factor.read(), triangle) <= ratio_limit);
    CHECK(bed.runtime.statistics().gpu.peak <= cap);
  }
  {
    Testbed bed(Device::gpu, {.gpu_memory = whole / 4, .sched = "dmdas"});
    check_lu(bed, a, {}, {.memory = Memory::pinned, .tile = 128});
  }
  Testbed bed(Device::gpu, {.gpu_memory = whole / 3, .tile = 128});
  check_lu(bed, random_matrix<double>(700, 2000, 3), {}, {});
  check_general_solve(bed, a, 2, {}, {});
  check_least_squares(bed, random_matrix<double>(n, 900, 4), 2, {}, {});
  CHECK(check_mixed_solve(bed, a, 1, {}, {}).arithmetic != Arithmetic::fp64);
}

TEST_CASE("the last panel of a QR on the GPU is one kernel, if it is short" * needs_gpu()) {
  Testbed bed(Device::gpu);
  const auto a = random_matrix<float>(1200, 1100, 1);
  const Layout layout{.memory = Memory::device};
  check_qr(bed, a, {}, layout);
  const Operand<float> input(bed.runtime, a, layout);
  CHECK(std::ranges::count(factor_qr(input.matrix()).report().kernels, "QR by relay") == 1);
}

TEST_CASE("small LU, QR and eigenproblems of matrices on the GPU are left to a CPU core" *
          doctest::skip(!gpu_present())) {
  Runtime runtime({.gpus = 1});
  const auto check_order = [&]<class T>(T, Index n, bool lu_on_cpu, bool qr_on_cpu) {
    CAPTURE(n);
    const auto on_gpu = [&](const Dense<T>& a) { return Operand<T>(runtime, a, {.memory = Memory::device}); };
    const auto ran_on_cpu = [](const auto& call) {
      (void)call.get();
      return call.report().gpu_tasks == 0;
    };
    const auto a = random_matrix<T>(n, n, 1);
    const auto b = random_matrix<T>(n, 2, 2);
    const auto matrix = on_gpu(a);
    const auto x = on_gpu(b);
    CHECK(ran_on_cpu(solve_expert(matrix.matrix(), x.matrix(), {.keep_input = true})) == lu_on_cpu);
    CHECK(backward_error(a, x.read(), b) <= ratio_limit);

    const auto lu = factor_lu(matrix.matrix(), {.keep_input = true});
    CHECK(ran_on_cpu(lu) == lu_on_cpu);
    CHECK(lu.get().factors.memory() == Memory::device);
    const auto y = on_gpu(b);
    lu.get().solve(y.matrix()).get();
    CHECK(backward_error(a, y.read(), b) <= ratio_limit);

    const auto hermitian = min_matrix<T>(n);
    const auto h = on_gpu(hermitian);
    const auto modes = eigh(h.matrix());
    CHECK(ran_on_cpu(modes) == (n <= (is_complex<T> ? 42 : 64)));
    CHECK(modes.get().vectors.memory() == Memory::device);
    const auto z = on_gpu(Dense<T>(n, n));
    copy(modes.get().vectors, z.matrix()).get();
    const auto vectors = z.read();
    const auto values = modes.get().values;
    const auto scaled = tabulate<T>(n, n, [&](Index i, Index j) { return vectors(i, j) * values[j]; });
    CHECK(backward_error(hermitian, vectors, scaled) <= ratio_limit);
    CHECK(values.back() > n);

    const auto qr = factor_qr(matrix.matrix());
    const auto q = on_gpu(Dense<T>(n, n));
    CHECK(ran_on_cpu(qr) == qr_on_cpu);
    CHECK(ran_on_cpu(qr.get().form_q(q.matrix())) == qr_on_cpu);
    const auto r = matrix.read();
    const auto upper = tabulate<T>(n, n, [&](Index i, Index j) { return i <= j ? r(i, j) : T(0); });
    CHECK(backward_error(q.read(), upper, a) <= ratio_limit);
  };
  const auto check_orders = [&] {
    check_order(double{}, 64, true, true);
    check_order(double{}, 96, true, true);
    check_order(float{}, 128, true, false);
    check_order(double{}, 129, false, false);
    check_order(std::complex<double>{}, 7, true, true);
    check_order(std::complex<double>{}, 65, true, false);
  };
  check_orders();
  const BlockingScope blocking;
  check_orders();
}

TEST_SUITE_END();

}  // namespace
}  // namespace tilewave::test
