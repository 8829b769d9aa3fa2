"""What every trainer shares: the run folder and checkpoints."""
