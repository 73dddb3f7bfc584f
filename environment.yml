# From this folder: conda env create -f environment.yml, then conda activate hitlbo. mamba and micromamba work too.
name: hitlbo
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.10
  - numpy>=1.26
  - scipy>=1.11.1
  - pandas>=2.1.1
  - ipywidgets>=8.1,<9
  - bqplot>=0.13.1,<0.14
  - openpyxl>=3.1.2
  - threadpoolctl>=3.2
  - beautifulsoup4>=4.13
  - jinja2>=3.1
  - tqdm>=4.66
  - pint>=0.24.4
  - jupyterlab>=4.2
  - voila>=0.5.8
  - ipykernel!=7.0.0
  - rdkit>=2024.03.2
  - pip
  - pip:
      - moocore>=0.1.7
      - --editable .
