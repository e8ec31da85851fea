"""What a project says about itself: its configuration, files, baselines and changes."""
