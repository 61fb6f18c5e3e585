name: skeptic
description: Verify an issue, sweep a backlog or ratify a pull request, and write the result to the job summary.

inputs:
  command:
    description: issue, backlog or ratify
    required: true
  issue:
    description: For issue, its number. The default is the event's.
    default: ${{ github.event.issue.number }}
  contract:
    description: For ratify, the contract's path in the repository.
  base:
    description: For ratify, the revision that the contract and the config come from. The default is the pull request's base.
  flags:
    description: More arguments for the command, one a line, such as --fail-on=duplicate.
  path:
    description: The folder of the checkout.
    default: .
  model:
    description: SKEPTIC_MODEL. With none, only code checks.
  api-key:
    description: OPENAI_API_KEY
  base-url:
    description: OPENAI_BASE_URL
  token:
    description: Reads the issues.
    default: ${{ github.token }}
  version:
    description: The release to download. The default is the Action's own tag; at any other ref, the Action builds its own source.

outputs:
  exit-code:
    description: skeptic's exit code. The step fails unless it is 0.
    value: ${{ steps.run.outputs.exit-code }}
  verdict:
    description: The issue's verdict, or PASS, FAIL or INCONCLUSIVE. A sweep has none.
    value: ${{ steps.run.outputs.verdict }}
  results:
    description: A folder with result.json, result.md and, for a sweep, report.html.
    value: ${{ steps.run.outputs.results }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/prepare.sh"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_VERSION: ${{ inputs.version }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: program
      if: steps.prepare.outputs.cache != 'false'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.bin }}
        key: ${{ steps.prepare.outputs.bin-key }}
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
      env:
        BIN: ${{ steps.prepare.outputs.bin }}
        RELEASE_URL: ${{ steps.prepare.outputs.release-url }}
    - if: steps.prepare.outputs.cache != 'false' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.bin }}
        key: ${{ steps.prepare.outputs.bin-key }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/sandbox.sh"

    # The engine is not kept, so each job starts its own runs, with a budget of its own.
    - if: steps.prepare.outputs.cache != 'false'
      uses: actions/cache/restore@v4
      with:
        path: |
          ${{ steps.prepare.outputs.home }}/store
          ${{ steps.prepare.outputs.home }}/cache/index
        key: ${{ steps.prepare.outputs.state-key }}
        restore-keys: ${{ steps.prepare.outputs.state-prefix }}
    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      working-directory: ${{ inputs.path }}
      env:
        BIN: ${{ steps.prepare.outputs.bin }}
        SKEPTIC_HOME: ${{ steps.prepare.outputs.home }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_TOKEN: ${{ inputs.token }}
    - if: always() && steps.prepare.outputs.cache != 'false' && steps.run.outputs.results != ''
      uses: actions/cache/save@v4
      with:
        path: |
          ${{ steps.prepare.outputs.home }}/store
          ${{ steps.prepare.outputs.home }}/cache/index
        key: ${{ steps.prepare.outputs.state-key }}
