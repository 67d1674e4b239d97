site_name: homoglyph
strict: true
use_directory_urls: false  # so that the site opens from disk
exclude_docs: "*.py*"
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it would come from the network
extra_css: [style.css]
markdown_extensions: [pymdownx.superfences]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [homoglyph, synth]
          options:
            extensions: [docs/fence_examples.py]
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            show_if_no_docstring: true
            separate_signature: true
            show_signature_annotations: true
            show_attribute_values: false
            members_order: source
            filters: ["!^_"]

nav:
  - Start here: index.md
  - Tutorials:
      - tutorials/link.md
      - tutorials/flag.md
      - tutorials/score.md
      - tutorials/bench.md
      - tutorials/recognize.md
  - Reference:
      - linking.md
      - books.md
      - scoring.md
      - benchmarks.md
      - model.md
      - recognition.md
      - engines.md
      - hosts.md
      - files.md
      - api.md
      - measurements.md
      - glossary.md
  - Development:
      - architecture.md
      - engine-plugins.md
      - stored-formats.md
