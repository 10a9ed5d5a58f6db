"""What all input shares: its limits, its decoding, and clear errors for what a user wrote."""
