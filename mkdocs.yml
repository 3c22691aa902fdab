site_name: online-games
strict: true
hooks: [scripts/site_files.py]
theme:
  name: readthedocs
  highlightjs: false  # which would be fetched from another site
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            docstring_section_style: list
nav:
  - index.md
  - concepts.md
  - Guides:
      - guides/train-an-adversary.md
      - guides/compare-with-soa.md
      - guides/pipeline.md
  - Games:
      - games.md
      - feedback.md
      - data.md
      - orders.md
      - environments.md
      - own-game.md
  - Grading:
      - players.md
      - language-models.md
      - attacks.md
      - claims.md
      - comparisons.md
      - audits.md
      - transcripts.md
  - Training:
      - training.md
      - results.md
      - benchmark.md
  - Reference:
      - commands.md
      - api.md
      - theorems.md
      - formats.md
      - limits.md
      - CHANGELOG.md
      - architecture.md
