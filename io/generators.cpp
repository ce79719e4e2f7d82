#include "io/generators.hpp"

#include <array>
#include <atomic>
#include <numbers>
#include <thread>
#include <utility>

#include "io/numbers.hpp"

namespace tilewave::io {
namespace {

constexpr std::array<std::pair<std::string_view, Family>, 7> families{{{"general", Family::general},
                                                                       {"symmetric", Family::symmetric},
                                                                       {"spd", Family::spd},
                                                                       {"laplacian", Family::laplacian},
                                                                       {"min", Family::min},
                                                                       {"clustered", Family::clustered},
                                                                       {"separated", Family::separated}}};

/// The parts of `text` before and after its first `separator`. Without one, the second part is `fallback`.
std::pair<std::string_view, std::string_view> split(std::string_view text, char separator, std::string_view fallback) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? fallback : text.substr(at + 1)};
}

/// SplitMix64 (Steele, Lea and Flood, 2014), which can jump to any place in its sequence.
class RandomSequence {
 public:
  explicit RandomSequence(std::uint64_t seed) : start_(mix(seed)) {}

  template <Scalar T> [[nodiscard]] T at(Index place) const {
    if constexpr (is_complex<T>) return T(Real<T>(uniform(2 * place)), Real<T>(uniform(2 * place + 1)));
    return T(Real<T>(uniform(2 * place)));
  }

 private:
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  [[nodiscard]] double uniform(Index place) const {
    const std::uint64_t bits = mix(start_ + static_cast<std::uint64_t>(place + 1) * 0x9e3779b97f4a7c15);
    return (static_cast<double>(static_cast<Index>(bits >> 12)) + 0.5) * 0x1p-51 - 1;
  }

  std::uint64_t start_;
};

/// Part of a matrix with `order` rows.
template <Scalar T> struct Window : View<T> { Index order, first_row, first_col; };

template <Scalar T, class Entry> void fill_columns(Window<T> out, const Entry& entry) {
  constexpr Index entries_per_thread = 1 << 18;
  std::atomic<Index> next_col = 0;
  const auto work = [&] {
    for (Index col = next_col++; col < out.cols; col = next_col++) {
      for (Index row = 0; row < out.rows; ++row) out(row, col) = T(entry(out.first_row + row, out.first_col + col));
    }
  };
  const Index threads = std::min<Index>(std::thread::hardware_concurrency(), out.rows * out.cols / entries_per_thread);
  std::vector<std::jthread> others;
  for (Index count = 1; count < threads; ++count) others.emplace_back(work);
  work();
}

/// `lower(row, col)` gives the lower triangle. Computing each entry twice is faster than transposing.
template <Scalar T, class Entry> void fill_hermitian(Window<T> out, const Entry& lower) {
  fill_columns(out, [&](Index row, Index col) {
    const T entry = T(lower(std::max(row, col), std::min(row, col)));
    if (row == col) return T(std::real(entry));
    return row > col ? entry : conjugate(entry);
  });
}

/// H D H, with a random reflector H = I - 2 u uᴴ and the diagonal D of `eigenvalue(k)`.
template <Scalar T, class Spectrum>
void fill_with_spectrum(Window<T> out, const RandomSequence& random, const Spectrum& eigenvalue) {
  using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  Dense<Wide> u(out.order, 1);
  Dense<double> d(out.order, 1);
  double length_squared = 0;
  double rayleigh = 0;
  for (Index k = 0; k < out.order; ++k) {
    u(k, 0) = random.at<Wide>(k);
    d(k, 0) = eigenvalue(k);
    length_squared += std::norm(u(k, 0));
    rayleigh += std::norm(u(k, 0)) * d(k, 0);
  }
  rayleigh /= length_squared;
  for (Wide& element : u.elements) element /= std::sqrt(length_squared);
  fill_hermitian(out, [&](Index row, Index col) {
    const Wide update = u(row, 0) * conjugate(u(col, 0)) * (4 * rayleigh - 2 * (d(row, 0) + d(col, 0)));
    return row == col ? d(row, 0) + update : update;
  });
}

}  // namespace

bool is_generator(std::string_view text) {
  return text.find(':') != std::string_view::npos && text.find_first_of("./") == std::string_view::npos;
}

Generator parse_generator(std::string_view text) {
  const auto [name, numbers] = split(text, ':', "");
  const auto* family = std::ranges::find(families, name, &std::pair<std::string_view, Family>::first);
  if (family == families.end()) {
    std::string names;
    for (const auto& known : families) names += (names.empty() ? "" : ", ") + std::string(known.first);
    throw InvalidArgument(std::string(text) + ": the generators are " + names);
  }
  const auto [sizes, seed_text] = split(numbers, ':', "1");
  const auto [rows_text, cols_text] = split(sizes, 'x', sizes);
  const auto rows = parse_count(rows_text);
  const auto cols = parse_count(cols_text);
  const auto seed = parse_count(seed_text);
  const bool general = family->second == Family::general;
  if (!rows || !cols || !seed || (!general && rows != cols)) {
    throw InvalidArgument(std::string(text) + ": expected " + std::string(name) + (general ? ":M[xN]" : ":N") +
                          "[:SEED], in whole numbers");
  }
  return {family->second, {*rows, *cols}, static_cast<std::uint64_t>(*seed)};
}

template <Scalar T> void generate(const Generator& generator, View<T> out) {
  if (out.rows != generator.shape.rows || out.cols != generator.shape.cols) {
    throw InvalidArgument("cannot generate a " + shape_text(generator.shape) + " matrix in one of " +
                          shape_text({out.rows, out.cols}));
  }
  generate_block(generator, 0, 0, out);
}

template <Scalar T> void generate_block(const Generator& generator, Index first_row, Index first_col, View<T> block) {
  const Index n = generator.shape.rows;
  const Window<T> out{block, n, first_row, first_col};
  const RandomSequence random(generator.seed);
  const auto independent = [=](Index row, Index col) { return random.at<T>(row + col * n); };
  switch (generator.family) {
    case Family::general:
      return fill_columns(out, independent);
    case Family::symmetric:
      return fill_hermitian(out, independent);
    case Family::spd:
      return fill_hermitian(out, [=](Index row, Index col) { return row == col ? T(2 * n) : independent(row, col); });
    case Family::laplacian:
      return fill_hermitian(out, [](Index row, Index col) { return row == col ? 2 : (row == col + 1 ? -1 : 0); });
    case Family::min:
      return fill_hermitian(out, [](Index /*row*/, Index col) { return col + 1; });
    case Family::clustered:
      return fill_with_spectrum(out, random, [](Index k) { return double(1 + k % 8); });
    case Family::separated:
      // This spectrum's tridiagonal form has nearly constant entries, so its eigenvectors spread over all rows.
      return fill_with_spectrum(out, random,
                                [=](Index k) { return std::cos(std::numbers::pi * (double(k) + 0.5) / double(n)); });
  }
}

#define INSTANTIATE(T)                               \
  template void generate(const Generator&, View<T>); \
  template void generate_block(const Generator&, Index, Index, View<T>);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::io
