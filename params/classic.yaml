# The original HMM/SVM recipe, on the first pass of an4.yaml.
corpus: an4
first_pass: monophone
language_model: uniform
equivalent_words: "O=OH"

scaling: minmax
ratio: "3:4:3"
context: 0
ratio_class: "1:1"
ratio_similar: "1:1"
gamma: 1
penalty: 10
segmentation: first_pass
duration_weight: 0
