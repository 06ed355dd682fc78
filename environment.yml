# conda env create -f environment.yml && conda activate klearn && jupyter lab
name: klearn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - jupyterlab
  - seaborn-base=0.13.2
  - make
  - pip
  - pip:
      - -c constraints.txt
      - -e .
