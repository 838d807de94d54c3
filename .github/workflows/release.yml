name: Release

# A tag makes a draft of a GitHub release. A run by hand only makes and tests the files.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  make:
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: ./dev release ${TAG:+--tag "$TAG"}
        env:
          TAG: ${{ github.event_name == 'push' && github.ref_name || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/
          if-no-files-found: error

  github:
    if: github.event_name == 'push'
    needs: make
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          archive=$(echo smfit-*-source.tar.gz)
          cat > notes.md <<END
          ~~~cmake
          FetchContent_Declare(
            smfit
            URL $GITHUB_SERVER_URL/$GH_REPO/releases/download/$GITHUB_REF_NAME/$archive
            URL_HASH SHA256=$(sha256sum "$archive" | cut -d ' ' -f 1)
          )
          ~~~
          END
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file notes.md \
            "$archive" SHA256SUMS python/*

  # This needs a trusted publisher on PyPI for this workflow and the environment "pypi".
  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: github
    runs-on: ubuntu-22.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: python/
