# From a clone: conda env create --file environment.yml && conda activate ioihsmm
name: ioihsmm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - c-compiler
  - pip:
      - --constraint constraints.txt
      - --editable .[test]
