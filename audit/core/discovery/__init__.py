"""Works out how a release's files are to be read, and writes that as a manifest. See docs/reading.md.

The stages, in order: `inventory`, `flatten`, `propose`, `judge`, `trial`, `copies`, `keys`, `labels` and
`leftovers`. `discover` runs them, and `assemble` makes groups of what they find. Once the loaders have
read the manifest, `verify` tests the result.
"""
