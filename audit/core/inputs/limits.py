"""Limits on input, each well above any real release. docs/limits.md and docs/formats.md state them."""

MAX_FILES = 500_000
MAX_TOTAL_BYTES = 16 * 2**30
MAX_FILE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_SOURCE_BYTES = 2 * 2**20
MAX_SETTINGS_BYTES = 64 * 2**20
MAX_NESTING = 64
MAX_YAML_BYTES = 32 * 2**20
# How many times its own size a YAML file may grow to when its aliases are written out.
MAX_YAML_GROWTH = 100
MAX_CELLS = 50_000_000
# A sheet is held as a full rectangle, at 32 bytes a cell.
MAX_SHEET_CELLS = 16_000_000


def mebibytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MiB"
