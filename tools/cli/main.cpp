// The tilewave command: its subcommands, and the exit status of each kind of failure.
#include <CLI/CLI.hpp>
#include <iostream>
#include <map>
#include <memory>

#include "io/dense.hpp"
#include "tilewave/errors.hpp"
#include "tools/cli/bench.hpp"
#include "tools/cli/eig.hpp"
#include "tools/cli/info.hpp"
#include "tools/cli/session.hpp"
#include "tools/cli/solve.hpp"
#include "tools/cli/sparse.hpp"
#include "tools/cli/trace.hpp"
#include "tools/cli/tune.hpp"

namespace tilewave::cli {
namespace {

constexpr const char* matrix_help =
    "A matrix is a .mtx, .mtx.gz or .npy file, or a generator: general:M[xN], symmetric:N, spd:N,\n"
    "laplacian:N, min:N, clustered:N or separated:N. A sparse A is a file, laplacian:N,\n"
    "laplacian2d:SIDE or laplacian3d:SIDE.";

/// An empty argument, as from an unset shell variable, must not pass for an omitted one.
std::string refuse_empty(const std::string& argument) { return argument.empty() ? "the name is empty" : ""; }

CLI::Option* add_name(CLI::App& command, const std::string& option, std::string& name, const std::string& help) {
  return command.add_option(option, name, help)->type_name("FILE")->check(refuse_empty);
}

template <class Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& option, Choice& choice,
                        const std::map<std::string, Choice>& choices, const std::string& help) {
  const auto choose = [&choice, choices](const std::string& name) { choice = choices.at(name); };
  return command.add_option_function<std::string>(option, choose, help)->check(CLI::IsMember(choices));
}

void add_precision_and_check(CLI::App& command, std::string& precision, bool& check) {
  command.add_option("--precision", precision, "LAPACK's letter. The default is d, or z for a complex input")
      ->check(CLI::IsMember({"s", "d", "c", "z"}));
  command.add_flag("--check", check, "Print the result's errors, and fail if they exceed LAPACK's test limit");
}

std::shared_ptr<IterationLimits> add_iteration_limits(CLI::App& command, const std::string& method) {
  auto limits = std::make_shared<IterationLimits>();
  command.add_option("--tolerance", limits->tolerance, "For " + method + ": the relative residual to stop at");
  command.add_option("--max-iterations", limits->max_iterations, "For " + method + ": the most products with A");
  return limits;
}

void add_eig_command(CLI::App& app) {
  const auto arguments = std::make_shared<EigArguments>();
  CLI::App& eig = *app.add_subcommand("eig", "Print the eigenvalues of a Hermitian matrix or pair, ascending");
  add_name(eig, "A", arguments->a, "A Hermitian matrix")->required();
  CLI::Option* b = add_name(eig, "B", arguments->b, "A positive definite matrix, for A x = lambda B x");
  CLI::Option* index = eig.add_option("--index", arguments->index, "Only the LO-th to HI-th, counted from 1");
  CLI::Option* range = eig.add_option("--range", arguments->range, "Only those above LO, up to and including HI");
  index->type_name("LO:HI")->excludes(range->type_name("LO:HI"));
  add_name(eig, "--vectors", arguments->vectors, "Write the eigenvectors, one a column, as .mtx, .mtx.gz or .npy");
  add_choice(eig, "--algorithm", arguments->algorithm,
             {{"auto", EigenAlgorithm::automatic},
              {"two-stage", EigenAlgorithm::two_stage},
              {"direct", EigenAlgorithm::direct}},
             "'direct' is one call of LAPACK or cuSOLVER");
  add_choice(eig, "--type", arguments->pencil, {{"1", Pencil::ax_bx}, {"2", Pencil::abx}, {"3", Pencil::bax}},
             "1: A x = lambda B x, 2: A B x = lambda x, 3: B A x = lambda x")
      ->needs(b);
  add_precision_and_check(eig, arguments->precision, arguments->check);
  eig.add_flag("--sparse", arguments->sparse, "Keep A sparse, and iterate for a few eigenvalues near one end")
      ->needs(index)
      ->excludes(b, "--algorithm");
  eig.footer(matrix_help)->callback([arguments, limits = add_iteration_limits(eig, "--sparse")] {
    if (arguments->sparse) require_one_process("--sparse");
    if (arguments->sparse) return run_sparse_eig(*arguments, *limits);
    limits->refuse_without("--sparse");
    run_eig(*arguments);
  });
}

void add_solve_command(CLI::App& app) {
  const auto arguments = std::make_shared<SolveArguments>();
  CLI::App& solve = *app.add_subcommand("solve", "Print the X of A X = B, one row a line");
  add_name(solve, "A", arguments->a,
           "A matrix of any shape; unless it is square, X is the least squares or the shortest solution")
      ->required();
  add_name(solve, "B", arguments->b, "The right-hand sides, one a column")->required();
  add_name(solve, "-o,--output", arguments->output, "Write X as .mtx, .mtx.gz or .npy instead");
  solve.add_option("--method", arguments->method, "auto, cholesky, lu, qr, mixed or cg")->type_name("NAME");
  add_precision_and_check(solve, arguments->precision, arguments->check);
  solve.footer(matrix_help)->callback([arguments, limits = add_iteration_limits(solve, "--method cg")] {
    if (arguments->method == "cg") require_one_process("--method cg");
    if (arguments->method == "cg") return run_cg(*arguments, *limits);
    limits->refuse_without("--method cg");
    run_solve(*arguments);
  });
}

void add_info_command(CLI::App& app) {
  const auto arguments = std::make_shared<InfoArguments>();
  CLI::App& info = *app.add_subcommand("info", "Show the machine, the workers and the settings in force");
  CLI::Option* json = info.add_flag("--json", arguments->json, "Print one JSON object");
  info.add_flag("--settings", arguments->settings, "Describe every setting instead, as a Markdown table")
      ->excludes(json);
  info.callback([arguments] { run_info(*arguments); });
}

enum ExitStatus { done = 0, unsuitable_matrix = 1, bad_usage = 2, no_resources = 3 };

template <class... Kinds> bool is_any_of(const std::exception& error) {
  return (... || (dynamic_cast<const Kinds*>(&error) != nullptr));
}

ExitStatus status_of(const std::exception& error) {
  if (is_any_of<OutOfMemory, DeviceError, io::TooLarge>(error)) return no_resources;
  if (is_any_of<InvalidArgument, FileError>(error)) return bad_usage;
  return unsuitable_matrix;
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Dense linear algebra as task graphs on CPUs and NVIDIA GPUs", "tilewave");
  app.require_subcommand(0, 1);  // With a minimum of 1, CLI11 would not name a misspelt subcommand.
  add_eig_command(app);
  add_solve_command(app);
  add_bench_command(app);
  add_info_command(app);
  add_tune_command(app);
  add_trace_command(app);
  for (const char* name : {"tune", "trace"}) {
    app.get_subcommand(name)->preparse_callback([name](std::size_t /*arguments*/) { require_one_process(name); });
  }
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) != 0) return bad_usage;
  }
  if (!std::cout.flush()) throw FileError("cannot write to standard output");
  return done;
}

ExitStatus run_and_report(int argc, char** argv) {
  try {
    silence_other_ranks();
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("tilewave: not enough host memory\n", stderr);
    return no_resources;
  } catch (const std::exception& error) {
    std::cerr << "tilewave: " << error.what() << '\n';
    return status_of(error);
  }
}

}  // namespace
}  // namespace tilewave::cli

int main(int argc, char** argv) {
  const int status = tilewave::cli::run_and_report(argc, argv);
  // The first rank has the same error. If another exited with it, mpirun could end the first before that has printed.
  return tilewave::cli::is_first_rank() ? status : 0;
}
