#include "scenarios/sweeps/row.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "scenarios/format/json.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

/// [value] or [value, readable]. JSON has no infinity, so that is {"number": "inf"}.
Json encode_cell(const Cell& cell) {
  Json pair = Json::array();
  std::visit(
      [&]<class T>(const T& held) {
        if constexpr (std::same_as<T, std::monostate>) {
          pair.push_back(nullptr);
        } else if constexpr (std::same_as<T, double>) {
          pair.push_back(std::isfinite(held) ? Json(held) : Json{{"number", cell.exact()}});
        } else {
          pair.push_back(held);
        }
      },
      cell.value);
  if (!cell.readable.empty()) {
    pair.push_back(cell.readable);
  }
  return pair;
}

Cell decode_cell(const Json& pair) {
  Cell cell{.readable = pair.size() > 1 ? pair.at(1).get<std::string>() : ""};
  if (const Json& value = pair.at(0); value.is_number_integer()) {
    cell.value = value.get<std::int64_t>();
  } else if (value.is_number()) {
    cell.value = value.get<double>();
  } else if (value.is_boolean()) {
    cell.value = value.get<bool>();
  } else if (value.is_object()) {
    cell.value = std::strtod(value.at("number").get<std::string>().c_str(), nullptr);
  } else if (!value.is_null()) {
    cell.value = value.get<std::string>();
  }
  return cell;
}

Json encode_cells(const NamedCells& cells) {
  Json object = Json::object();
  for (const auto& [name, cell] : cells) {
    object[name] = encode_cell(cell);
  }
  return object;
}

NamedCells decode_cells(const Json& object) {
  NamedCells cells;
  for (const auto& [name, pair] : object.items()) {
    cells.emplace_back(name, decode_cell(pair));
  }
  return cells;
}

Json encode_uncertainty(const Uncertainty& uncertainty) {
  Json json{{"network", uncertainty.network}, {"call", uncertainty.call}, {"samples", uncertainty.samples}};
  for (const UnknownTraits& traits : unknown_traits) {
    if (const Effect& effect = uncertainty.effects[traits.unknown]; effect.width() > 0) {
      json[traits.name] = {effect.at_low, effect.at_high};
    }
  }
  return json;
}

Uncertainty decode_uncertainty(const Json& json) {
  Uncertainty uncertainty{.samples = json.at("samples"),
                          .network = static_cast<std::uint32_t>(saved_count(json.at("network"))),
                          .call = static_cast<std::uint32_t>(saved_count(json.at("call")))};
  for (const UnknownTraits& traits : unknown_traits) {
    if (json.contains(traits.name)) {
      uncertainty.effects[traits.unknown] = {json[traits.name].at(0), json[traits.name].at(1)};
    }
  }
  return uncertainty;
}

}  // namespace

int ExtraColumns::tables() const {
  return static_cast<int>(std::ranges::count_if(
      detail_tables, [this](const DetailTable& table) { return this->*table.is_wanted; }));
}

std::optional<Speedup> speedup_of(const Row& baseline, const Row& row) {
  const std::optional<double> base = baseline.time_us();
  const std::optional<double> own = row.time_us();
  if (!base || !own || *own <= 0) {
    return std::nullopt;
  }
  return *base > 0 ? speedup_of(*base, baseline.uncertainty.value_or(Uncertainty()), *own,
                                row.uncertainty.value_or(Uncertainty()))
                   : Speedup{0, 0, 0};
}

std::optional<double> Row::time_us() const {
  const auto time = std::ranges::find(columns, "time_us", &NamedCells::value_type::first);
  const double* value = time == columns.end() ? nullptr : std::get_if<double>(&time->second.value);
  return value == nullptr ? std::nullopt : std::optional(*value);
}

Row row_of(std::size_t point, Result result) {
  NamedCells columns = result.columns();
  std::erase_if(columns, [](const auto& cell) { return cell.second.value.index() == 0; });
  columns.shrink_to_fit();
  return {.point = point,
          .columns = std::move(columns),
          .notes = std::move(result.notes),
          .links = std::move(result.links),
          .ranks = std::move(result.ranks),
          .is_striping_moot = result.is_striping_moot,
          .uncertainty = std::move(result.uncertainty),
          .flows = std::move(result.flows),
          .queues = std::move(result.queues),
          .by_step = std::move(result.by_step),
          .picture = std::move(result.picture)};
}

std::string encode(const Row& row) {
  Json line{{"point", row.point}, {"columns", encode_cells(row.columns)}};
  if (row.failure != Failure::none) {
    line[row.failure == Failure::deadlock ? "deadlock" : "error"] = row.error;
  }
  if (!row.notes.empty()) {
    line["notes"] = row.notes;
  }
  if (row.uncertainty) {
    line["uncertainty"] = encode_uncertainty(*row.uncertainty);
  }
  if (!row.is_striping_moot) {
    line["shows_striping"] = true;
  }
  for (const DetailTable& table : detail_tables) {
    for (const NamedCells& cells : row.*table.lines) {
      line[table.key].push_back(encode_cells(cells));
    }
  }
  return dump_json(line);
}

Row decode_row(std::string_view line) {
  try {
    const Json json = parse_saved_json(line);
    Row row{.point = saved_count(json.at("point")),
            .columns = decode_cells(json.at("columns")),
            .notes = json.value("notes", std::vector<std::string>()),
            .is_striping_moot = !json.contains("shows_striping")};
    if (json.contains("uncertainty")) {
      row.uncertainty = decode_uncertainty(json["uncertainty"]);
    }
    for (const auto& [name, failure] :
         {std::pair("error", Failure::input), {"deadlock", Failure::deadlock}}) {
      if (json.contains(name)) {
        row.failure = failure;
        row.error = json[name];
      }
    }
    for (const DetailTable& table : detail_tables) {
      for (const Json& cells : json.value(table.key, Json::array())) {
        (row.*table.lines).push_back(decode_cells(cells));
      }
    }
    if (row.failure != Failure::none || row.time_us()) {
      return row;
    }
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): refused below
  }
  throw InputError("this is no row of a journal");
}

}  // namespace hopcast
