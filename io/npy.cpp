#include "io/npy.hpp"

#include <array>
#include <bit>
#include <limits>
#include <sstream>

#include "io/numbers.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::size_t longest_header = 1 << 16;

struct Header {
  std::string type;  ///< Such as "f8".
  bool foreign_order = false;
  bool by_columns = false;
  Shape shape;
};

/// IEEE 754's binary16.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = (bits >> 10) & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
    return bits >> 15 != 0 ? -size : size;
  }
};

std::string read_header_bytes(InputFile& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (file.read(bytes) != count) file.fail("the .npy header is cut short");
  return bytes;
}

/// The header is a Python dictionary. Returns it without spaces, and with one kind of quote.
std::string read_dictionary(InputFile& file) {
  if (read_header_bytes(file, magic.size()) != magic) file.fail("neither a .npy nor a Matrix Market file");
  const int version = static_cast<unsigned char>(read_header_bytes(file, 2)[0]);
  if (version < 1 || version > 3) file.fail(".npy version " + std::to_string(version) + " is not one of: 1, 2, 3");
  const std::string digits = read_header_bytes(file, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) length = length * 256 + std::uint8_t(*digit);
  if (length > longest_header) file.fail("a .npy header of " + std::to_string(length) + " bytes is not a matrix's");
  std::string dictionary = read_header_bytes(file, length);
  std::erase_if(dictionary, [](char letter) { return letter == ' ' || letter == '\n'; });
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

/// What the dictionary has under `key`, from after `opening` up to one of `closing`.
std::string lookup(InputFile& file, const std::string& dictionary, const std::string& key, const std::string& opening,
                   const char* closing) {
  const std::string prefix = "'" + key + "':" + opening;
  const std::size_t found = dictionary.find(prefix);
  if (found == std::string::npos) file.fail("no plain '" + key + "' in the .npy header " + excerpt(dictionary));
  const std::size_t first = found + prefix.size();
  return dictionary.substr(first, dictionary.find_first_of(closing, first) - first);
}

Shape parse_shape(InputFile& file, const std::string& tuple) {
  std::vector<Index> sizes;
  std::istringstream list(tuple);
  for (std::string word; std::getline(list, word, ',');) {
    if (word.ends_with('L')) word.pop_back();  // Python 2's long integers.
    const auto size = parse_count(word);
    if (!size) file.fail("the shape " + excerpt(tuple) + " is not a list of sizes");
    sizes.push_back(*size);
  }
  if (sizes.size() > 2) file.fail("an array of " + std::to_string(sizes.size()) + " dimensions is not a matrix");
  sizes.resize(2, 1);
  return {sizes[0], sizes[1]};
}

Header read_header(InputFile& file) {
  const std::string dictionary = read_dictionary(file);
  const std::string type = lookup(file, dictionary, "descr", "'", "'");
  const std::string order = lookup(file, dictionary, "fortran_order", "", ",}");
  if (order != "True" && order != "False") file.fail("fortran_order is " + excerpt(order) + ", not True or False");
  return {.type = type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0),
          .foreign_order = type.starts_with(native_order == '<' ? '>' : '<'),
          .by_columns = order == "True",
          .shape = parse_shape(file, lookup(file, dictionary, "shape", "(", ")"))};
}

/// Reads elements of the type `Stored` into a matrix of T.
template <class Stored, Scalar T> AnyDense read_elements(InputFile& file, const Header& header) {
  require_memory(file.position(), header.shape, sizeof(T));
  const auto [rows, cols] = header.shape;
  const std::size_t expected = static_cast<std::size_t>(rows * cols) * sizeof(Stored);
  const auto refuse_size = [&](const std::string& found) {
    file.fail(std::to_string(expected) + " bytes of data expected, " + found + " found");
  };
  if (const auto left = file.bytes_left(); left && *left != expected) refuse_size(std::to_string(*left));

  // A batch of rows at a time, so that C order is transposed a few cache lines at once.
  constexpr Index batch_lines = 16;
  constexpr std::size_t word = sizeof(Stored) / (is_complex<Stored> ? 2 : 1);
  const Index length = header.by_columns ? rows : cols;
  Dense<T> matrix(rows, cols);
  std::vector<Stored> batch;
  const Index lines = length == 0 ? 0 : header.by_columns ? cols : rows;
  for (Index first = 0; first < lines; first += batch_lines) {
    const Index count = std::min(batch_lines, lines - first);
    batch.resize(static_cast<std::size_t>(count * length));
    const std::span<char> bytes(reinterpret_cast<char*>(batch.data()), batch.size() * sizeof(Stored));
    if (file.read(bytes) != bytes.size()) refuse_size("fewer");
    for (auto at = bytes.begin(); header.foreign_order && at != bytes.end(); at += word) std::reverse(at, at + word);
    for (Index along = 0; along < length; ++along) {
      for (Index line = 0; line < count; ++line) {
        T& element = header.by_columns ? matrix(along, first + line) : matrix(first + line, along);
        element = static_cast<T>(batch[static_cast<std::size_t>(line * length + along)]);
      }
    }
  }
  if (file.peek() >= 0) refuse_size("more");
  return matrix;
}

struct ElementType {
  std::string_view name;
  AnyDense (*read)(InputFile&, const Header&);
};

constexpr std::array element_types{
    ElementType{"b1", read_elements<std::uint8_t, double>},
    ElementType{"i1", read_elements<std::int8_t, double>},
    ElementType{"i2", read_elements<std::int16_t, double>},
    ElementType{"i4", read_elements<std::int32_t, double>},
    ElementType{"i8", read_elements<std::int64_t, double>},
    ElementType{"u1", read_elements<std::uint8_t, double>},
    ElementType{"u2", read_elements<std::uint16_t, double>},
    ElementType{"u4", read_elements<std::uint32_t, double>},
    ElementType{"u8", read_elements<std::uint64_t, double>},
    ElementType{"f2", read_elements<Half, float>},
    ElementType{"f4", read_elements<float, float>},
    ElementType{"f8", read_elements<double, double>},
    ElementType{"c8", read_elements<std::complex<float>, std::complex<float>>},
    ElementType{"c16", read_elements<std::complex<double>, std::complex<double>>},
};

}  // namespace

AnyDense read_npy(InputFile& file) {
  const Header header = read_header(file);
  for (const ElementType& type : element_types) {
    if (type.name == header.type) return type.read(file, header);
  }
  file.fail("cannot read elements of type " + excerpt(header.type) + "; save the array as float64 or complex128");
}

template <Scalar T> void write_npy(OutputFile& file, View<const T> matrix) {
  std::ostringstream text;
  text << "{'descr': '" << native_order << (is_complex<T> ? 'c' : 'f') << sizeof(T) << "', 'fortran_order': True, "
       << "'shape': (" << std::to_string(matrix.rows) << ", " << std::to_string(matrix.cols) << "), }";
  std::string dictionary = text.str();
  // The format pads its header so that the data starts at a multiple of 64 bytes.
  constexpr Index preamble = magic.size() + 4;
  const Index length = round_up(preamble + std::ssize(dictionary) + 1, 64) - preamble;
  dictionary.resize(static_cast<std::size_t>(length - 1), ' ');
  file.write(std::string(magic) + '\1' + '\0' + char(length % 256) + char(length / 256) + dictionary + '\n');
  for (Index col = 0; col < matrix.cols && matrix.rows > 0; ++col) {
    file.write({reinterpret_cast<const char*>(&matrix(0, col)), static_cast<std::size_t>(matrix.rows) * sizeof(T)});
  }
}

#define INSTANTIATE(T) template void write_npy(OutputFile&, View<const T>);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::io
