# How should a segment be cut into parts? Add `--set corpus=an4` to ask it of real speech.
base: ../demo.yaml
grid:
  ratio: ["1", "1:1", "1:1:1", "3:4:3", "2:6:2", "1:1:1:1:1"]
