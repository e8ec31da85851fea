"""What a scan reports: the finding, the table of rules, edits and reasons."""
