name: varmisuse
description: Find code that reads one variable where another was meant, in Python, JavaScript and TypeScript.
branding:
  icon: search
  color: red

inputs:
  paths:
    description: Files and folders to scan, one to a line.
    default: "."
  depth:
    description: quick, review or full. By default the project's configuration decides, and else it is quick.
    default: ""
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

# Inputs travel as variables, so that no value is ever read as shell code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false  # the job's other steps keep their own Python

    - id: install
      name: Install varmisuse
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        DEPTH: ${{ inputs.depth }}
      run: |
        # In a container this Python is not where it was built, and cannot find its own library unaided.
        export LD_LIBRARY_PATH="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "library-path=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/varmisuse"
        bin=$(ls -d "$RUNNER_TEMP"/varmisuse/{bin,Scripts} 2>/dev/null || true)
        "$bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        needs=$("$bin/python" -I -m varmisuse.project.action needs)
        if [[ $needs == reviewer=true* ]]; then
          "$bin/python" -I -m pip install --quiet "${GITHUB_ACTION_PATH}[review]"
          "$bin/python" -I -m varmisuse.project.action cache >> "$GITHUB_OUTPUT"
        fi
        echo "$needs" >> "$GITHUB_OUTPUT"

    - id: restore
      name: Restore the reviewer's weights
      if: steps.install.outputs.reviewer == 'true'
      uses: actions/cache/restore@v6
      with:
        key: varmisuse-reviewer-${{ runner.os }}-${{ runner.arch }}-${{ steps.install.outputs.key }}
        path: |
          ${{ steps.install.outputs.prepared }}
          ${{ steps.install.outputs.base }}

    # The weights are made and saved before the scan, since a job that has failed on a finding saves no cache.
    - id: prepare
      name: Prepare the reviewer's weights
      if: steps.install.outputs.reviewer == 'true' && steps.restore.outputs.cache-hit != 'true'
      continue-on-error: true  # the scan then tries for itself, and says what is wrong
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
      run: |
        bin=$(ls -d "$RUNNER_TEMP"/varmisuse/{bin,Scripts} 2>/dev/null || true)
        echo 'def area(width, height): return width * height' |
          "$bin/varmisuse" scan --depth=full --select=ALL --exit-zero --stdin-filename=sample.py > /dev/null

    - name: Save the reviewer's weights
      if: steps.prepare.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.restore.outputs.cache-primary-key }}
        path: |
          ${{ steps.install.outputs.prepared }}
          ${{ steps.install.outputs.base }}

    - name: Scan
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        PATHS: ${{ inputs.paths }}
        DEPTH: ${{ inputs.depth }}
        MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        BASELINE: ${{ inputs.baseline }}
        OUTPUT_FORMAT: ${{ inputs.output-format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
        EXIT_ZERO: ${{ inputs.exit-zero }}
      run: |
        # In a container the checkout belongs to another user, and git reads it only when told that it is safe.
        for folder in "${GITHUB_WORKSPACE:-$PWD}" "${GITHUB_WORKSPACE:-$PWD}/*"; do
          count=${GIT_CONFIG_COUNT:-0}
          export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$folder"
          export GIT_CONFIG_COUNT=$((count + 1))
        done
        bin=$(ls -d "$RUNNER_TEMP"/varmisuse/{bin,Scripts} 2>/dev/null || true)
        arguments=("--output-format=$OUTPUT_FORMAT")
        [ -z "$DEPTH" ] || arguments+=("--depth=$DEPTH")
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
