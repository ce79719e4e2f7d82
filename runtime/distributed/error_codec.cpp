#include "runtime/distributed/error_codec.hpp"

#include <array>

#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

enum class Kind {
  not_positive_definite,
  singular,
  not_finite,
  out_of_memory,
  cancelled,
  numerical,
  argument,
  file,
  device,
  other
};

using Fields = std::array<std::uint64_t, 3>;

template <class... Numbers> std::string code_of(Kind kind, const char* message, Numbers... numbers) {
  const Fields fields{static_cast<std::uint64_t>(numbers)...};
  return text(static_cast<int>(kind), ' ', fields[0], ' ', fields[1], ' ', fields[2], ' ', message);
}

}  // namespace

std::string encode_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const NotPositiveDefinite& known) {
    return code_of(Kind::not_positive_definite, "", known.pivot);
  } catch (const Singular& known) {
    return code_of(Kind::singular, "", known.pivot);
  } catch (const NotFinite& known) {
    return code_of(Kind::not_finite, "", known.row, known.col);
  } catch (const OutOfMemory& known) {
    return code_of(Kind::out_of_memory, "", known.memory, known.needed, known.available);
  } catch (const Cancelled&) {
    return code_of(Kind::cancelled, "");
  } catch (const NumericalError& known) {
    return code_of(Kind::numerical, known.what());
  } catch (const InvalidArgument& known) {
    return code_of(Kind::argument, known.what());
  } catch (const FileError& known) {
    return code_of(Kind::file, known.what());
  } catch (const DeviceError& known) {
    return code_of(Kind::device, known.what());
  } catch (const std::exception& foreign) {
    return code_of(Kind::other, foreign.what());
  } catch (...) {
    return code_of(Kind::other, "an unknown exception");
  }
}

std::exception_ptr decode_error(const std::string& code) {
  std::istringstream stream(code);
  stream.imbue(std::locale::classic());
  int kind = 0;
  Fields fields{};
  stream >> kind >> fields[0] >> fields[1] >> fields[2];
  const std::string message = code.substr(static_cast<std::size_t>(stream.tellg()) + 1);
  const auto position = [&](int field) { return static_cast<Index>(fields[field]); };
  switch (static_cast<Kind>(kind)) {
    case Kind::not_positive_definite:
      return std::make_exception_ptr(NotPositiveDefinite(position(0)));
    case Kind::singular:
      return std::make_exception_ptr(Singular(position(0)));
    case Kind::not_finite:
      return std::make_exception_ptr(NotFinite(position(0), position(1)));
    case Kind::out_of_memory:
      return std::make_exception_ptr(OutOfMemory(static_cast<Memory>(fields[0]), fields[1], fields[2]));
    case Kind::cancelled:
      return std::make_exception_ptr(Cancelled());
    case Kind::numerical:
      return std::make_exception_ptr(NumericalError(message));
    case Kind::argument:
      return std::make_exception_ptr(InvalidArgument(message));
    case Kind::file:
      return std::make_exception_ptr(FileError(message));
    case Kind::device:
      return std::make_exception_ptr(DeviceError(message));
    case Kind::other:
      break;
  }
  return std::make_exception_ptr(Error(message));
}

}  // namespace tilewave::detail
