#include "scenarios/training/transformer.hpp"

namespace hopcast {
namespace {

struct KnownModel {
  std::string_view name;
  Transformer shape;
};

// From the models' papers: Brown et al. (2020), Grattafiori et al. (2024) and Jiang et al. (2024).
// clang-format off
constexpr auto known_models = std::to_array<KnownModel>({
  //                layers hidden heads kv  ffn    gated  experts top vocabulary sequence
  {"gpt3-175b",    {96,    12288, 96,   96, 49152, false, 1,      1,  50257,     2048}},
  {"llama3-8b",    {32,    4096,  32,   8,  14336, true,  1,      1,  128256,    8192}},
  {"llama3-70b",   {80,    8192,  64,   8,  28672, true,  1,      1,  128256,    8192}},
  {"llama3-405b",  {126,   16384, 128,  8,  53248, true,  1,      1,  128256,    8192}},
  {"mixtral-8x7b", {32,    4096,  32,   8,  14336, true,  8,      2,  32000,     32768}},
});
// clang-format on

}  // namespace

Parameters TransformerKeys::parameters() {
  std::vector<Choice> models;
  models.reserve(known_models.size());
  for (const auto& [name, shape] : known_models) {
    models.push_back({std::string(name), fmt::format("{} layers of width {}", shape.layers, shape.hidden)});
  }
  const Limits<int> wide{1, 1 << 20};
  return {
      choice("model", model_, models, "A known shape, whose values the next keys override"),
      value("layers", layers_, "Transformer layers", {{1, 480}}),
      value("hidden", hidden_, "The width of the activations", wide),
      value("heads", heads_, "Attention heads; by default one for each 128 of the width", wide),
      value("kv_heads", kv_heads_, "Heads of keys and values; by default as many", wide),
      value("ffn", ffn_, "The inner width of the feed-forward network; by default 4 times hidden", wide),
      value("gated", gated_, "That network has three matrices and not two"),
      value("experts", experts_, "Feed-forward networks in each layer; by default 1", {{1, 4096}}),
      value("top_k", top_k_, "Experts that each token visits; by default 2 of several", {{1, 4096}}),
      value("vocabulary", vocabulary_, "Its size; by default 50,000", wide),
      value("sequence", sequence_, "Tokens in a sequence; by default the model's, or 4,096", {{1, 1 << 24}})};
}

Transformer TransformerKeys::shape() const {
  if (model_.empty() && (!layers_ || !hidden_)) {
    throw InputError(R"(give a "model", or "layers" and "hidden")");
  }
  Transformer usual{.hidden = hidden_.value_or(0), .vocabulary = 50'000, .sequence = 4096};
  usual.kv_heads = usual.heads = heads_.value_or(std::max(usual.hidden / 128, 1));
  usual.ffn = 4 * usual.hidden;
  if (!model_.empty()) {
    usual = std::ranges::find(known_models, model_, &KnownModel::name)->shape;
  }
  const int experts = experts_.value_or(usual.experts);
  const Transformer shape{layers_.value_or(usual.layers),
                          hidden_.value_or(usual.hidden),
                          heads_.value_or(usual.heads),
                          kv_heads_.value_or(usual.kv_heads),
                          ffn_.value_or(usual.ffn),
                          gated_.value_or(usual.gated),
                          experts,
                          top_k_.value_or(std::min(experts, 2)),
                          vocabulary_.value_or(usual.vocabulary),
                          sequence_.value_or(usual.sequence)};
  if (shape.top_k > shape.experts) {
    throw InputError(fmt::format("top_k is {}, but experts is {}", shape.top_k, shape.experts));
  }
  if (shape.kv_heads > shape.heads) {
    throw InputError(fmt::format("kv_heads is {}, but heads is {}", shape.kv_heads, shape.heads));
  }
  return shape;
}

}  // namespace hopcast
