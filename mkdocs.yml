site_name: plugcoref
site_dir: build/site
strict: true
theme:
  name: readthedocs
  highlightjs: false  # which would be fetched from elsewhere
validation:
  links:
    not_found: info  # some lead to the source, and the tests follow every link
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
            separate_signature: false
            docstring_options:
              warn_missing_types: false
