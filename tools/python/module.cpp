// hopcast._core: the application library, with its results as JSON text. hopcast/_core.pyi has the
// signatures.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "sim/process/file_guard.hpp"
#include "sim/process/parallel.hpp"
#include "tools/api/hopcast.hpp"
#include "tools/api/output_file.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/python/collectives.hpp"
#include "tools/python/released.hpp"
#include "tools/report/output.hpp"
#include "tools/report/page.hpp"
#include "tools/report/progress_line.hpp"

namespace hopcast {
namespace {

namespace py = pybind11;
using Texts = std::vector<std::string>;

/// A message may quote bytes of a user's file.
py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

py::list texts_of(const Texts& all) {
  py::list list;
  std::ranges::for_each(all, [&list](const std::string& text) { list.append(text_of(text)); });
  return list;
}

void translate(std::exception_ptr thrown) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_SetObject(py::module_::import("hopcast.errors").attr(name).ptr(), text_of(error.what()).ptr());
  };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Deadlock& error) {
    raise("Deadlock", error);
  } catch (const WrongResult& error) {
    raise("WrongResult", error);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise("InputError", error);
  }
}

void bind_scenarios(py::module_& module) {
  py::class_<CommandOutput>(module, "Output")
      .def_readonly("text", &CommandOutput::text)
      .def_readonly("product", &CommandOutput::product)
      .def_property_readonly("failure", [](const CommandOutput& output) { return text_of(output.failure); })
      .def_property_readonly("notes",
                             [](const CommandOutput& output) { return texts_of(output.distinct_notes()); })
      .def("page",
           [](const CommandOutput& output) { return report_page(output.report, output.distinct_notes()); });
  py::class_<ScenarioSet>(module, "ScenarioSet")
      .def_static("load", &ScenarioSet::load)
      .def_static("parse", [](std::string_view text) { return ScenarioSet::parse(text); })
      .def_static("restore", &ScenarioSet::restore)
      .def("set", &ScenarioSet::set)
      .def("sweep", &ScenarioSet::sweep)
      .def("files",
           [](const ScenarioSet& scenarios) {
             const Texts files = scenarios.files();
             return std::vector<py::bytes>(files.begin(), files.end());
           })
      .def("saved", &ScenarioSet::saved);
  module.def("verify", [](const ScenarioSet& scenarios) {
    Texts lines;
    run_released([&] {
      check(scenarios);
      std::ranges::transform(verify(scenarios), std::back_inserter(lines), proof_line);
    });
    return texts_of(lines);
  });
  module.def("explain", [](const ScenarioSet& scenarios, int threads) {
    return released([&] { return present(scenarios, explain(scenarios, threads), Format::json); });
  });
  module.def("advise", [](const ScenarioSet& scenarios, int max_nodes, int threads) {
    return released([&] { return present(advise(scenarios, max_nodes, {threads}), Format::json); });
  });
  module.def("tune", [](const ScenarioSet& scenarios, int threads, bool has_plain_datatypes) {
    const Datatypes datatypes = has_plain_datatypes ? Datatypes::plain : Datatypes::any;
    return released(
        [&] { return present(tune(scenarios, threads, progress_line("runs"), datatypes), Format::json); });
  });
}

struct SweepRequest {
  SweepRequest(int jobs, bool has_report, std::vector<KeyValue> baseline, std::array<bool, 6> extras)
      : threads(jobs),
        makes_report(has_report),
        sweep{.extras = {extras[0], extras[1], extras[2], extras[3], extras[4], extras[5]},
              .baseline = std::move(baseline)} {}

  SweepOptions options_for(const ScenarioSet& scenarios) const {
    return with_report_and_progress(sweep, scenarios, makes_report);
  }
  CommandOutput output_of(const ScenarioSet& scenarios, const SweepResult& result) const {
    return present(scenarios, result, makes_report, Format::json);
  }

  int threads;
  bool makes_report;
  SweepOptions sweep;
};

void bind_sweeps(py::module_& module) {
  py::class_<SweepRequest>(module, "RunOptions")
      .def(py::init<int, bool, std::vector<KeyValue>, std::array<bool, 6>>());
  module.def("run", [](const ScenarioSet& scenarios, SweepRequest options, std::optional<int> threads) {
    options.sweep.is_strict = true;
    const auto work = [&] {
      const ThreadsScope scope(threads);
      return options.output_of(scenarios,
                               run_sweep(scenarios, options.options_for(scenarios), options.threads));
    };
    const std::string engine = scenarios.given("engine");
    const bool is_alone = scenarios.swept_keys().empty() && (engine == "null" || engine == R"("native")");
    return is_alone ? released_here(work) : released(work);
  });
  module.def("merge", [](const Texts& files, const SweepRequest& options) {
    return released([&] {
      const auto [scenarios, sweep] = merge_sweeps(files, options.sweep.baseline);
      return options.output_of(scenarios, sweep);
    });
  });
  module.def("run_points", [](const ScenarioSet& scenarios, const std::vector<std::size_t>& points,
                              const SweepRequest& options) {
    return released([&] {
      const SweepOptions own = options.options_for(scenarios);
      Texts lines;
      std::ranges::transform(points, std::back_inserter(lines),
                             [&](std::size_t point) { return encode(try_point(scenarios, point, own)); });
      return lines;
    });
  });
  const auto begin = [](const ScenarioSet& scenarios, SweepRequest options, std::string_view shard,
                        const std::string& journal, bool resumes) {
    options.sweep.shard = Shard::parse(shard);
    options.sweep.journal = journal;
    options.sweep.resumes = resumes;
    return released([&] { return std::make_unique<Sweep>(scenarios, options.options_for(scenarios)); });
  };
  py::class_<Sweep>(module, "Sweep")
      .def(py::init(begin), py::keep_alive<1, 2>())
      .def_property_readonly("notes", [](const Sweep& sweep) { return texts_of(sweep.notes()); })
      .def("pending", &Sweep::pending)
      .def("add", [](Sweep& sweep, std::string_view line) { sweep.add(decode_row(line)); })
      .def("run",
           [](Sweep& sweep, int jobs, std::optional<int> threads) {
             run_released([&] {
               const ThreadsScope scope(threads);
               sweep.run(jobs);
             });
           })
      .def("close", &Sweep::close)
      .def("finish", [](Sweep& sweep, const ScenarioSet& scenarios, const SweepRequest& options) {
        return released([&] {
          return options.output_of(scenarios, {scenarios, sweep.take_rows(), options.sweep.extras});
        });
      });
}

LogOptions log_options(Texts files, std::optional<std::string> text, std::string preset,
                       std::vector<KeyValue> settings, std::optional<int> nodes,
                       std::optional<int> ranks_per_node, std::string_view placement, Texts benchmarks,
                       int threads) {
  return {.files = std::move(files),
          .source = {.nodes = nodes,
                     .ranks_per_node = ranks_per_node,
                     .seating = static_cast<RankMapping>(
                         in_context("placement", [&] { return index_among(seating_names, placement); })),
                     .benchmarks = std::move(benchmarks)},
          .preset = std::move(preset),
          .settings = std::move(settings),
          .effort = {threads},
          .text = std::move(text)};
}

void bind_validation(py::module_& module) {
  py::class_<LogOptions>(module, "LogOptions").def(py::init(&log_options));
  module.def("calibrate", [](const LogOptions& logs) {
    return released([&] { return present(calibrate(logs), Format::json); });
  });
  module.def("validate",
             [](const LogOptions& logs, const std::string& against, const std::optional<std::string>& machine,
                double tolerance, std::optional<double> max_error, const std::string& gate,
                const std::string& measured) {
               return released([&] {
                 ValidateOptions own{against, {}, tolerance, max_error, gate, measured};
                 if (machine) {
                   own.machine = Setup::parse(*machine, against);
                 }
                 return present(validate(logs, own), Format::json);
               });
             });
}

int run_as_program(const Texts& arguments) {
  std::vector<const char*> words{"hopcast"};
  std::ranges::transform(arguments, std::back_inserter(words), &std::string::c_str);
  const py::gil_scoped_release release;
  return run_program(static_cast<int>(words.size()), words.data());
}

void bind(py::module_& module) {
  py::register_local_exception_translator(translate);
  module.attr("version") = version();
  module.def(
      "microseconds", [](std::string_view time) { return parse_time(time).microseconds(); },
      "A time, such as '500ns', as a number.");
  module.def(
      "bytes_per_second", [](std::string_view rate) { return parse_rate(rate).bytes_per_second(); },
      "A rate, such as '100Gb/s', as a number.");
  module.def("available_cores", available_cores);
  module.def("check_outputs", check_outputs);
  module.def("note_output", note_output);
  module.def("guarded", [](const py::function& call) {
    const FileGuard guard;
    return call();
  });
  module.def("write_file", write_file);
  module.def("main", run_as_program);
  bind_scenarios(module);
  bind_sweeps(module);
  bind_validation(module);
  bind_collectives(module);
}

}  // namespace
}  // namespace hopcast

PYBIND11_MODULE(_core, module) { hopcast::bind(module); }  // NOLINT: the library's macro
