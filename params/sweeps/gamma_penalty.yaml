# The SVM's kernel width against its cost. Add `--set corpus=an4` to ask it of real speech.
base: ../demo.yaml
grid:
  gamma: [0.001, 0.003, 0.01, 0.03, 0.1]
  penalty: [1, 10, 100]
