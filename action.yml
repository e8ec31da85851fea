name: varmisuse
description: Find code that reads one variable where another was meant, in Python, JavaScript and TypeScript.
branding:
  icon: search
  color: red

inputs:
  paths:
    description: Files and folders to scan, one to a line.
    default: "."
  min-confidence:
    description: high, medium, low, or a number from 0 to 1. By default the project's configuration decides.
    default: ""
  changed-since:
    description: Report only functions changed since the merge base with this ref. Needs a checkout with fetch-depth 0.
    default: ""
  baseline:
    description: A baseline file of accepted findings.
    default: ""
  output-format:
    description: github, sarif, json, gitlab, full or concise.
    default: github
  output-file:
    description: Write the report to this file.
    default: ""
  exit-zero:
    description: Whether the step passes in spite of findings.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install varmisuse
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/varmisuse"
        bin=$(ls -d "$RUNNER_TEMP"/varmisuse/{bin,Scripts} 2>/dev/null || true)
        "$bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Scan
      shell: bash
      # Inputs travel as variables, so that no value is ever read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        BASELINE: ${{ inputs.baseline }}
        OUTPUT_FORMAT: ${{ inputs.output-format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
        EXIT_ZERO: ${{ inputs.exit-zero }}
      run: |
        bin=$(ls -d "$RUNNER_TEMP"/varmisuse/{bin,Scripts} 2>/dev/null || true)
        arguments=("--output-format=$OUTPUT_FORMAT")
        [ -z "$MIN_CONFIDENCE" ] || arguments+=("--min-confidence=$MIN_CONFIDENCE")
        [ -z "$CHANGED_SINCE" ] || arguments+=("--changed-since=$CHANGED_SINCE")
        [ -z "$BASELINE" ] || arguments+=("--baseline=$BASELINE")
        [ -z "$OUTPUT_FILE" ] || arguments+=("--output-file=$OUTPUT_FILE")
        [ "$EXIT_ZERO" != true ] || arguments+=(--exit-zero)
        arguments+=(--)
        while IFS= read -r path; do
          [ -z "$path" ] || arguments+=("$path")
        done <<< "$PATHS"
        "$bin/varmisuse" scan "${arguments[@]}"
