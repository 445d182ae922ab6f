# AN4 with a monophone first pass and no language model, where the hybrid's gain is plainest.
corpus: an4
first_pass: monophone
language_model: uniform
# These two sound alike, so a uniform language model cannot tell them apart.
equivalent_words: "O=OH"
mlp_weight: auto
