"""What every model needs in order to run without torch: its folder, a session, a vocabulary and lanes."""
