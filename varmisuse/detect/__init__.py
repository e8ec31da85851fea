"""From parsed code to findings, through the network and its ranker."""
