# Files are chosen by name, because pre-commit has no type for `.mts` and `.cts`.
# One without a suffix may be a script; varmisuse reads its shebang.
- id: varmisuse
  name: varmisuse
  description: Find code that reads one variable where another was meant.
  entry: varmisuse scan --pre-commit --force-exclude --depth quick
  language: python
  files: &source '(?i)(\.(pyw?|[cm]?[jt]s|[jt]sx|ipynb|vue|svelte|f?cgi|wsgi)|(^|/)[^./]+)$'
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: varmisuse-full
  name: varmisuse (full)
  description: Have the reviewer read every name in the functions that a commit changes.
  entry: varmisuse scan --pre-commit --force-exclude --depth full
  language: python
  additional_dependencies: ["huggingface_hub>=0.30", "safetensors>=0.5", "tokenizers>=1.0"]
  files: *source
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
