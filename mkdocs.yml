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
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            docstring_section_style: list
            members: false
nav:
  - index.md
  - concepts.md
  - Guides:
      - guides/hard-sequence.md
      - guides/test-your-algorithm.md
      - guides/pipeline.md
      - guides/harden.md
      - guides/bandits.md
      - guides/language-model.md
  - Games:
      - games.md
      - feedback.md
      - data.md
      - environments.md
      - own-game.md
  - Grading:
      - players.md
      - attacks.md
      - claims.md
      - comparisons.md
      - audits.md
      - transcripts.md
      - orders.md
      - theorems.md
  - Training:
      - training.md
      - methods.md
      - results.md
      - benchmark.md
  - Reference:
      - commands.md
      - api.md
      - formats.md
      - limits.md
      - performance.md
      - CHANGELOG.md
      - architecture.md
