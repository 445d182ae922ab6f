# The most accurate settings with no encoder. `--set corpus=...` applies them to any corpus.
corpus: an4
first_pass: adapted
language_model: bigram
lm_order: 3
mlp_weight: auto
word_class_weight: auto
