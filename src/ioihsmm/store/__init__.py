"""What is on disk, what it depends on, and who may replace it."""
