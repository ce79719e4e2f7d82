// The arguments of tilewave eig.
#include "tools/cli/command.hpp"
#include "tools/cli/eig.hpp"

namespace tilewave::cli {
namespace {

void add_eig_command(CLI::App& app) {
  const auto arguments = std::make_shared<EigArguments>();
  CLI::App& eig = *app.add_subcommand("eig", "Print the eigenvalues of a Hermitian matrix or pair, ascending");
  add_name(eig, "A", arguments->a, "A Hermitian matrix")->required();
  CLI::Option* b = add_name(eig, "B", arguments->b, "A positive definite matrix, for A x = lambda B x");
  CLI::Option* index = eig.add_option("--index", arguments->index, "Only the LO-th to HI-th, counted from 1");
  CLI::Option* range = eig.add_option("--range", arguments->range, "Only those above LO, up to and including HI");
  index->type_name("LO:HI")->check(needs_value)->excludes(range->type_name("LO:HI")->check(needs_value));
  add_name(eig, "--vectors", arguments->vectors,
           "Write the eigenvectors, one a column, as .mtx, .mtx.gz, .csv or .npy");
  add_algorithm(eig, arguments->algorithm, "'direct' is one task around LAPACK or cuSOLVER");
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

const Command command(add_eig_command);

}  // namespace
}  // namespace tilewave::cli
