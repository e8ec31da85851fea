- id: varmisuse
  name: varmisuse
  description: Find code that reads one variable where another was meant.
  entry: varmisuse scan --force-exclude
  language: python
  types_or: [python, javascript, jsx, ts, tsx, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
