// tilewave bench: times a routine beside its peer, and checks both results.
#include <iostream>

#include "io/generators.hpp"
#include "tools/bench/distributed/measure.hpp"
#include "tools/bench/output.hpp"
#include "tools/bench/sparse/spmv.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/session.hpp"

namespace tilewave::cli {
namespace {

using namespace bench;

struct Arguments {
  std::vector<std::string> routines;
  std::vector<Index> orders;
  std::string precision = "d";
  std::string memory;
  std::string algorithm = "auto";
  std::string arithmetic = name_of(Request{}.arithmetic, arithmetic_names);
  std::string matrix;
  std::string trace;
  Index repeats = Request{}.repeats;
  std::optional<Index> peer_calls;
  std::optional<Index> batch;
  std::optional<Index> rows;
  std::vector<Index> grid;
  bool no_peer = false;
  bool json = false;
};

template <class Names> CLI::Validator one_of(const Names& names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

void require_suitable(const Routine& routine, Request request) {
  if (!routine.runs_on_ranks) require_one_process(routine.batched ? "--batch" : routine.name);
  request.routine = &routine;
  const std::string family = request.family();
  if (family.find(':') != std::string::npos)
    throw InvalidArgument("--matrix takes a generator's name alone; --n sets the order");
  const bool general = request.has_own_family() || io::parse_generator(family + ":1").family == io::Family::general;
  if (general && request.is_hermitian()) throw InvalidArgument("--matrix " + family + " is not Hermitian");
  if (request.rows && !routine.takes_rows) throw InvalidArgument(std::string(routine.name) + " does not take --rows");
  if (request.rows && family != "general") throw InvalidArgument("--rows needs --matrix general");
  if (routine.batched && request.has_own_family()) throw InvalidArgument("--batch does not take --matrix " + family);
  if (routine.double_only && (request.precision == Precision::s || request.precision == Precision::c)) {
    throw InvalidArgument(std::string(routine.name) + " needs --precision d or z");
  }
}

Memory memory_for(const std::string& name, const Runtime& runtime) {
  if (name.empty()) return runtime.has_gpu() && !launched_ranks() ? Memory::device : Memory::pageable;
  const auto memory = named<Memory>(name, memory_names);
  if (memory != Memory::pageable && !runtime.has_gpu())
    throw DeviceError("--memory " + name + " needs a GPU, and none is in use");
  return memory;
}

std::vector<std::string> bench_dense(Runtime& runtime, const Routine& routine, Request request, bool json) {
  request.routine = &routine;
  const Measurement measurement = launched_ranks() ? measure_on_ranks(runtime, request) : measure(runtime, request);
  std::cout << (json ? as_json(measurement, runtime.info()) : as_text(measurement)) << std::flush;
  return measurement.failures();
}

void run(const Arguments& arguments) {
  const bool has_grid = !arguments.grid.empty();
  if (has_grid && !launched_ranks()) throw InvalidArgument("--grid needs mpirun");
  Session session;
  Runtime& runtime = session.runtime(is_distributed() || has_grid);
  Request request{.precision = named<Precision>(arguments.precision, precision_names),
                  .memory = memory_for(arguments.memory, runtime),
                  .algorithm = named<EigenAlgorithm>(arguments.algorithm, algorithm_names),
                  .arithmetic = named<Arithmetic>(arguments.arithmetic, arithmetic_names),
                  .matrix = arguments.matrix,
                  .repeats = arguments.repeats,
                  .with_peer = !arguments.no_peer,
                  .peer_calls = arguments.peer_calls,
                  .trace = arguments.trace,
                  .batch = arguments.batch.value_or(1),
                  .rows = arguments.rows};
  if (has_grid) request.grid = Shape{arguments.grid[0], arguments.grid[1]};
  const bool batched = arguments.batch.has_value();
  if (batched && request.algorithm != EigenAlgorithm::automatic) throw InvalidArgument("--batch takes no --algorithm");
  if (request.rows && *request.rows < std::ranges::max(arguments.orders))
    throw InvalidArgument("--rows must be at least --n");
  if (!request.trace.empty() && arguments.routines.size() * arguments.orders.size() > 1) {
    throw InvalidArgument("--trace takes one routine at one order");
  }
  for (const std::string& routine : arguments.routines) {
    routine == "spmv" && !batched && !request.rows ? require_one_process(routine)
                                                   : require_suitable(routine_named(routine, batched), request);
  }
  if (!arguments.json) std::cout << text_heading(runtime.info()) << std::flush;

  std::string failures;
  for (const std::string& routine : arguments.routines) {
    for (const Index n : arguments.orders) {
      request.n = n;
      for (const std::string& failure :
           routine == "spmv" ? bench_spmv(runtime, request, arguments.json, std::cout)
                             : bench_dense(runtime, routine_named(routine, batched), request, arguments.json)) {
        failures += "\n  " + routine + " at n = " + std::to_string(n) + ": " + failure;
      }
    }
  }
  if (!failures.empty()) throw NumericalError("checks failed:" + failures);
}

void add_bench_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  const CLI::Range positive(1, std::numeric_limits<int>::max());
  CLI::App* command =
      app.add_subcommand("bench", "Time routines beside cuSOLVER, or LAPACK without a GPU, and check the results");
  command->add_option("routine", arguments->routines, "Routines, separated by commas")
      ->required()
      ->delimiter(',')
      ->check(one_of(routine_names()) | CLI::IsMember({"spmv"}));
  command->add_option("--n", arguments->orders, "Orders, separated by commas")
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(positive);
  command->add_option("--rows", arguments->rows, "Make the matrix of svd, svdvals or lstsq this tall")
      ->type_name("M")
      ->check(positive);
  command->add_option("--batch", arguments->batch, "Solve this many matrices of each order in one call")
      ->type_name("COUNT")
      ->check(positive);
  command->add_option("--grid", arguments->grid, "Under mpirun, the rows and columns of ranks")
      ->type_name("PxQ")
      ->delimiter('x')
      ->expected(2)
      ->allow_extra_args(false)
      ->check(positive);
  command->add_option("--precision", arguments->precision, "Single, double, complex or double complex")
      ->capture_default_str()
      ->check(one_of(precision_names));
  command
      ->add_option("--memory", arguments->memory, "Where input and result lie; by default on the GPU if there is one")
      ->check(one_of(memory_names));
  command->add_option("--algorithm", arguments->algorithm, "The method of the eigensolver or the SVD")
      ->capture_default_str()
      ->check(one_of(algorithm_names));
  command->add_option("--arithmetic", arguments->arithmetic, "Of the mixed solve's factorization")
      ->capture_default_str()
      ->check(one_of(arithmetic_names));
  std::string usual_matrices;
  for (const Routine* routine : routines()) {
    usual_matrices.append(usual_matrices.empty() ? "" : ", ")
        .append(routine->family)
        .append(" for ")
        .append(routine->name);
  }
  command->add_option("--matrix", arguments->matrix,
                      "A generator, such as clustered or separated; by default " + usual_matrices);
  command->add_option("--repeats", arguments->repeats, "Calls after the first, whose median is reported")
      ->capture_default_str()
      ->check(CLI::Range(0, std::numeric_limits<int>::max()));
  CLI::Option* no_peer = command->add_flag("--no-peer", arguments->no_peer, "Time Tilewave alone");
  command
      ->add_option("--peer-repeats", arguments->peer_calls,
                   "All of the peer's timed calls; by default as many as Tilewave's, or one fewer if it takes over 2 s")
      ->check(positive)
      ->excludes(no_peer);
  command->add_option("--trace", arguments->trace, "Trace one more call, alone, into this file");
  command->add_flag("--json", arguments->json, "Print one JSON object a line");
  command->callback([arguments] { run(*arguments); });
}

const Command command(add_bench_command);

}  // namespace
}  // namespace tilewave::cli
