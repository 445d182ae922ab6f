# The most accurate settings with a pretrained encoder. They need: pip install ".[pretrained]"
corpus: an4
encoder: openai/whisper-base
front_end: encoder
first_pass: adapted
language_model: bigram
lm_order: 3
context: 0
