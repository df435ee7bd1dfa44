name: Live evals

# Never on a pull request, whose code could read the key. The scripted tier is in `make test-all`.
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
    inputs:
      cases:
        description: Names or patterns of cases, or nothing for all
      repeats:
        description: Runs of each case on each model
        default: "1"
      cap:
        description: The most to spend on each model, in US dollars
        default: "40"

permissions:
  contents: read

concurrency: live-evals

jobs:
  # A job's `if` cannot read a secret.
  key:
    runs-on: ubuntu-24.04
    outputs:
      exists: ${{ steps.look.outputs.exists }}
    steps:
      - id: look
        env:
          EXISTS: ${{ secrets.ANTHROPIC_API_KEY != '' }}
        run: |
          echo "exists=$EXISTS" >>"$GITHUB_OUTPUT"
          [ "$EXISTS" = true ] || echo "::notice::No ANTHROPIC_API_KEY secret: nothing was measured."

  live:
    needs: key
    if: needs.key.outputs.exists == 'true'
    strategy:
      fail-fast: false
      matrix:
        model: [sonnet, opus]
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/install node
      - name: Run the cases
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          MODEL: ${{ matrix.model }}
          CASES: ${{ inputs.cases }}
          REPEATS: ${{ inputs.repeats || 1 }}
          CAP: ${{ inputs.cap || 40 }}
        run: |
          read -ra cases <<<"$CASES"
          python3 -m evals "${cases[@]}" --live --models "$MODEL" --repeats "$REPEATS" \
            --cap "$CAP" --jobs 4 --out results
      - if: always() && hashFiles('results/table.md') != ''
        run: cat results/table.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: evals-${{ matrix.model }}
          path: results
