# conda env create --file environment.yml && conda activate workbench
name: workbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  # conda-forge has few of the dependencies for this Python, so pip brings them with this checkout.
  - pip:
      - --editable .[cluster]
