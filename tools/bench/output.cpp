#include "tools/bench/output.hpp"

#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

extern "C" [[gnu::weak]] char* openblas_get_config() asm(TILEWAVE_BLAS_PREFIX "openblas_get_config");

namespace tilewave::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int name_width = 10;
constexpr int stage_width = 28;

/// In units of n² elements for each matrix.
std::optional<double> peak_matrices(const Measurement& measurement, const Series& series) {
  if (!series.peak_gpu_bytes) return std::nullopt;
  const Request& request = measurement.request;
  return double(*series.peak_gpu_bytes) /
         (double(request.height()) * double(request.n) * double(request.batch) * double(measurement.element_size));
}

std::optional<double> speedup(const Measurement& measurement, const PeerRun& peer) {
  if (!peer.series) return std::nullopt;
  return peer.series->seconds / measurement.ours.seconds;
}

bool is_sampled(const Measurement& measurement) {
  return measurement.ours.accuracy.checked_columns < measurement.request.result_columns();
}

void print_series(std::ostream& out, const std::string& name, const Measurement& measurement, const Series& series) {
  out << "  " << std::setw(name_width) << name << series.seconds << " s";
  if (series.call_seconds.size() > 1) out << " (first call " << series.call_seconds.front() << " s)";
  out << ", residual " << series.accuracy.residual;
  if (series.accuracy.orthogonality) out << ", orthogonality " << *series.accuracy.orthogonality;
  if (series.iterations) out << ", " << *series.iterations << " iterations";
  if (const auto matrices = peak_matrices(measurement, series)) {
    out << ", GPU memory " << double(*series.peak_gpu_bytes) / 1e9 << " GB = " << *matrices << " n²";
  }
  out << '\n';
}

void print_routes(std::ostream& out, const PeerRun& peer) {
  out << "    " << peer.routine << ", version " << peer.version;
  for (const auto& [routine, seconds] : peer.routes) {
    if (routine == peer.routine) continue;
    out << "; " << routine;
    seconds ? out << " takes " << *seconds << " s" : out << " fails";
  }
  out << '\n';
}

void print_ranks(std::ostream& out, const std::vector<RankUse>& ranks, bool is_ours) {
  const auto megabytes = [](std::size_t bytes) { return double(bytes) / 1e6; };
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const RankUse& use = ranks[rank];
    out << "    rank " << rank << ": peak memory " << megabytes(use.peak_bytes) << " MB (" << megabytes(use.idle_bytes)
        << " MB when idle)";
    if (is_ours) {
      out << ", sent " << megabytes(use.sent_bytes) << " MB in " << use.messages << " messages, did " << use.flops / 1e9
          << " Gflop";
      if (use.gpu_peak_bytes > 0) out << ", held " << megabytes(use.gpu_peak_bytes) << " MB on the GPU";
    }
    out << '\n';
  }
}

void print_peer(std::ostream& out, const Measurement& measurement, const PeerRun& peer) {
  if (peer.series) {
    print_series(out, peer.name, measurement, *peer.series);
    print_routes(out, peer);
    print_ranks(out, peer.series->ranks, false);
    out << "  " << std::setw(name_width) << "Speed-up" << *speedup(measurement, peer);
    if (measurement.value_difference) out << ", values differ by " << *measurement.value_difference;
    out << '\n';
  }
  if (!peer.error.empty()) out << "  " << peer.name << " failed: " << peer.error << '\n';
}

/// Null unless mpirun started the command.
template <class Number> Json by_rank(const Series& series, Number RankUse::*field) {
  Json list;
  for (const RankUse& use : series.ranks) list.push_back(use.*field);
  return list;
}

template <class T> Json or_null(const std::optional<T>& value) { return value ? Json(*value) : Json(); }

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json series_fields(const Measurement& measurement, const Series& series) {
  return {{"seconds", series.seconds},
          {"first_seconds", series.call_seconds.front()},
          {"call_seconds", series.call_seconds},
          {"residual", series.accuracy.residual},
          {"orthogonality", or_null(series.accuracy.orthogonality)},
          {"iterations", or_null(series.iterations)},
          {"gpu_peak_bytes", or_null(series.peak_gpu_bytes)},
          {"gpu_peak_n2", or_null(peak_matrices(measurement, series))},
          {"rank_peak_bytes", by_rank(series, &RankUse::peak_bytes)},
          {"rank_idle_bytes", by_rank(series, &RankUse::idle_bytes)}};
}

Json peer_fields(const Measurement& measurement, const PeerRun& peer) {
  Json fields = {
      {"peer", or_null(peer.name)}, {"peer_routine", or_null(peer.routine)}, {"peer_version", or_null(peer.version)}};
  Json& routes = fields["peer_routes"];
  for (const RouteTime& route : peer.routes) routes[route.routine] = or_null(route.seconds);
  const Json ours = series_fields(measurement, measurement.ours);
  Json theirs = peer.series ? series_fields(measurement, *peer.series) : Json::object();
  for (const auto& field : ours.items()) fields["peer_" + field.key()] = theirs[field.key()];
  fields["peer_error"] = or_null(peer.error);
  fields["speedup"] = or_null(speedup(measurement, peer));
  return fields;
}

/// Its version, and the kernels that it picked for this CPU. Other libraries have no such function.
Json blas_in_use() { return openblas_get_config != nullptr ? Json(openblas_get_config()) : Json(); }

Json chosen_settings(const Info& info) {
  Json chosen = Json::object();
  for (const SettingInForce& setting : info.settings) {
    // Where files are kept does not bear on a figure.
    if (setting.source != SettingSource::built_in && setting.variable != "TILEWAVE_CACHE")
      chosen[setting.variable] = setting.value;
  }
  return chosen;
}

}  // namespace

std::string text_heading(const Info& info) {
  std::ostringstream out;
  out << std::setprecision(3) << (info.gpu ? info.gpu->name + ", " : "") << info.topology.cpu_model << " with "
      << info.cpu_workers << " workers"
      << (info.ranks > 1 ? " on each of " + std::to_string(info.ranks) + " ranks" : "") << ". Start-up took "
      << info.startup_seconds << " s. Errors are in units of n·eps.\n";
  return out.str();
}

std::string as_text(const Measurement& measurement) {
  const Request& request = measurement.request;
  std::ostringstream out;
  out << std::setprecision(4) << std::left << '\n'
      << request.routine->name << ' ' << request.family() << ':'
      << (request.rows ? std::to_string(*request.rows) + 'x' : "") << request.n
      << (request.routine->batched ? ", batch of " + std::to_string(request.batch) : "") << ", precision "
      << name_of(request.precision, precision_names) << ", " << name_of(request.memory, memory_names) << " memory, "
      << measurement.ours.report.path() << '\n';
  print_series(out, "Tilewave", measurement, measurement.ours);
  for (const StageTime& stage : measurement.ours.report.stages) {
    out << "    " << std::setw(stage_width) << stage.name << ' ' << stage.seconds << " s\n";
  }
  for (const std::string& kernel : measurement.ours.report.kernels) out << "    kernel: " << kernel << '\n';
  print_ranks(out, measurement.ours.ranks, true);
  if (measurement.traced_seconds)
    out << "  " << std::setw(name_width) << "Traced" << *measurement.traced_seconds << " s\n";
  print_peer(out, measurement, measurement.peer);
  print_peer(out, measurement, measurement.second_peer);
  if (const Index columns = measurement.ours.accuracy.checked_columns; is_sampled(measurement)) {
    request.routine->batched ? out << "  Vectors checked on a sample of " << columns / request.n << " matrices.\n"
                             : out << "  Checked on a sample of " << columns << " columns.\n";
  }
  for (const std::string& failure : measurement.failures()) out << "  FAILED: " << failure << '\n';
  return out.str();
}

std::string as_json(const Measurement& measurement, const Info& info) {
  const Request& request = measurement.request;
  Json line = {{"routine", request.routine->name},
               {"n", request.n},
               {"rows", request.height()},
               {"batch", request.batch},
               {"precision", name_of(request.precision, precision_names)},
               {"memory", name_of(request.memory, memory_names)},
               {"matrix", request.family()},
               {"path", measurement.ours.report.path()},
               {"kernels", measurement.ours.report.kernels}};
  line.update(series_fields(measurement, measurement.ours));
  Json& stages = line["stages"] = Json::object();
  for (const StageTime& stage : measurement.ours.report.stages) stages[stage.name] = stage.seconds;

  line.update(peer_fields(measurement, measurement.peer));
  line.update(Json{{"second_peer",
                    measurement.second_peer.name.empty() ? Json() : peer_fields(measurement, measurement.second_peer)},
                   {"value_difference", or_null(measurement.value_difference)},
                   {"checked_columns", measurement.ours.accuracy.checked_columns},
                   {"sampled", is_sampled(measurement)},
                   {"failures", measurement.failures()},
                   {"traced_seconds", or_null(measurement.traced_seconds)},
                   {"ranks", info.ranks},
                   {"rank_sent_bytes", by_rank(measurement.ours, &RankUse::sent_bytes)},
                   {"rank_messages", by_rank(measurement.ours, &RankUse::messages)},
                   {"rank_flops", by_rank(measurement.ours, &RankUse::flops)},
                   {"rank_gpu_peak_bytes", by_rank(measurement.ours, &RankUse::gpu_peak_bytes)},
                   {"grid", request.grid ? Json{request.grid->rows, request.grid->cols} : Json()},
                   {"settings", chosen_settings(info)},
                   {"startup_seconds", info.startup_seconds},
                   {"gpu", info.gpu ? Json(info.gpu->name) : Json()},
                   {"cpu", info.topology.cpu_model},
                   {"blas", blas_in_use()},
                   {"cpu_workers", info.cpu_workers}});
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tilewave::bench
