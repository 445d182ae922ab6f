# The most accurate settings. `--set corpus=...` applies them to any corpus.
corpus: an4
first_pass: adapted
language_model: bigram
mlp_weight: auto
duration_weight: auto
