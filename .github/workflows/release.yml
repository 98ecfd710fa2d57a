name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: astral-sh/setup-uv@v7
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(uv version --short)"
      - name: Build the wheel, with the extension inside
        run: uv build
      - name: Zip the extension
        # Taken from the wheel, so that a wheel without it fails the release.
        run: |
          unzip -q dist/*.whl 'gateway/web/extension/*' -d "$RUNNER_TEMP"
          for browser in chromium firefox; do
            cd "$RUNNER_TEMP/gateway/web/extension/$browser"
            zip -qr "$GITHUB_WORKSPACE/dist/openbiliclaw-$browser-${GITHUB_REF_NAME#v}.zip" .
          done
      - name: Install it, and do the main job
        run: uv run --locked python -m tests.packages --python 3.13 --only wheel-node
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/openbiliclaw-*

  publish:
    needs: [checks, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - name: Publish on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum openbiliclaw-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes openbiliclaw-* SHA256SUMS
