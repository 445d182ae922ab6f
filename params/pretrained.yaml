# The most accurate settings with a pretrained encoder. They need: pip install ".[pretrained]"
corpus: an4
encoder: openai/whisper-base
front_end: encoder
first_pass: adapted
# A model on an encoder is surer of itself, so the right path falls further behind.
beam: 28
lattice_beam: 22
language_model: bigram
lm_order: 3
# The encoder's frames already know their neighbours.
context: 0
mlp_weight: auto
word_class_weight: auto
