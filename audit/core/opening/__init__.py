"""From a target to a release. Start at `stages.open_release`."""
