# conda env create --file environment.yml && conda activate workbench
name: workbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - anywidget>=0.9.13
  - av>=14.0
  - distributed>=2024.8
  - filelock>=3.13
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.5
  - jupyterlab>=4.2
  - lark>=1.1.9
  - matplotlib-base>=3.9
  - num2words>=0.5.13
  - numba>=0.61
  - numpy>=2.0.2
  - pandas>=2.2.2
  - papermill>=2.6
  - platformdirs>=4.2
  - pooch>=1.8
  - praatio>=6.2
  - pydantic>=2.7
  - pysoundfile>=0.13
  - ruamel.yaml>=0.18
  - scikit-learn>=1.6
  - scipy>=1.13
  - soxr-python>=0.5
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - typer>=0.19
  - pip
  # This checkout, and with it the few dependencies that are not listed above.
  - pip:
      - --editable .
