#pragma once

#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// The shape of a decoder-only transformer. Norms and biases are left out, as are a router's weights.
struct Transformer {
  int layers = 0;
  int hidden = 0;
  int heads = 1;
  int kv_heads = 1;
  int ffn = 0;
  /// The feed-forward network has three matrices, as with SwiGLU, and not two.
  bool gated = false;
  int experts = 1;
  int top_k = 1;
  int vocabulary = 0;
  int sequence = 0;

  // The weights of one layer's attention, of one expert, and of the embedding or the output layer.
  double attention_weights() const { return 2.0 * hidden * hidden * (1 + 1.0 * kv_heads / heads); }
  double expert_weights() const { return (gated ? 3.0 : 2.0) * hidden * ffn; }
  double embedding_weights() const { return 1.0 * hidden * vocabulary; }
  double weights() const {
    return layers * (attention_weights() + experts * expert_weights()) + 2 * embedding_weights();
  }

  // The flops of the forward pass for one token. As is usual, the scores count in full although half are
  // masked.
  double attention_flops() const { return 2 * attention_weights() + 4.0 * sequence * hidden; }
  double ffn_flops() const { return 2 * top_k * expert_weights(); }
  double output_flops() const { return 2 * embedding_weights(); }
};

/// A transformer as a scenario describes it: a known model, keys of its shape, or both.
class TransformerKeys {
 public:
  Parameters parameters();
  /// Throws InputError.
  Transformer shape() const;

 private:
  std::string model_;
  std::optional<int> layers_, hidden_, heads_, kv_heads_, ffn_, experts_, top_k_, vocabulary_, sequence_;
  std::optional<bool> gated_;
};

}  // namespace hopcast
