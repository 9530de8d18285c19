# The manual as a site: `pip install '.[docs]'`, then `mkdocs serve` or `mkdocs build`.
site_name: ioihsmm
theme: {name: readthedocs, highlightjs: false}
use_directory_urls: false # so that the built pages open from a folder too
strict: true
exclude_docs: "*.py"

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - tutorial.md
  - Guides:
      - guides/refused-table.md
      - guides/options.md
      - guides/go-nogo.md
      - guides/ibl.md
      - guides/study.md
      - guides/cluster.md
      - guides/training-room.md
      - guides/convergence.md
      - guides/explore.md
      - guides/states.md
      - guides/switch-or-drift.md
      - guides/learning.md
      - guides/groups.md
      - guides/conditions.md
      - guides/neural.md
      - guides/which-model.md
      - guides/trust-the-model.md
  - Methods:
      - methods/model.md
      - methods/sampler.md
      - methods/analyses.md
      - methods/prediction.md
      - methods/validation.md
      - methods/benchmarks.md
      - methods/panel.md
  - Reference:
      - reference/tables.md
      - reference/results.md
      - reference/population.md
      - reference/python.md
      - reference/settings.md
      - reference/glossary.md
      - contributing.md
