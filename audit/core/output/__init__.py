"""Everything that is written or shown: the output folder, and what is hidden on the way out."""
