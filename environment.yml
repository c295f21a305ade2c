# conda supplies Python and make; the libraries are listed once, in pyproject.toml.
name: hawk
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.14.*
  - make
  - pip
  - pip:
      - -e .[client]
