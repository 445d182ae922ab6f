# ISIP's experiments on the original recipe: segment proportions, the two kernels, the two
# segmentations, and the reference added to each list, which is a diagnostic and never wins.
base: ../classic.yaml
degree: 4
grid:
  ratio: ["2:4:2", "3:4:3", "4:4:4"]
  kernel: [rbf, polynomial]
  segmentation: [first_pass, hypothesis]
  add_reference: [false, true]
