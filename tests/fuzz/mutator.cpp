// Changing bytes seldom turns a valid number into an extreme one, so every other mutation does just that.
#include <array>
#include <cstdint>
#include <random>
#include <string>

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t longest);

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t longest, unsigned seed) {
  constexpr std::array numbers{"0",
                               "1",
                               "2",
                               "3",
                               "-1",
                               "-0",
                               "8000",
                               "2147483647",
                               "4294967296",
                               "9223372036854775807",
                               "18446744073709551615",
                               "1e308",
                               "-1e308",
                               "5e-324",
                               "1e-400",
                               "inf",
                               "nan"};
  std::minstd_rand random(seed);
  std::string text(bytes, bytes + size);
  const std::size_t digit = text.find_first_of("0123456789", random() % (size + 1));
  if (digit == std::string::npos || random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, longest);

  constexpr const char* letters = "0123456789.e+-";
  const std::size_t first = text.find_last_not_of(letters, digit) + 1;
  text.replace(first, text.find_first_not_of(letters, digit) - first, numbers[random() % numbers.size()]);
  // A .npy header keeps its length.
  if (const std::size_t padding = text.find("  ", first); padding != std::string::npos) {
    text.size() > size ? text.erase(padding, text.size() - size) : text.insert(padding, size - text.size(), ' ');
  }
  return text.copy(reinterpret_cast<char*>(bytes), longest);
}
}
