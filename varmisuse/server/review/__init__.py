"""The reviewer beside the editor: its own process, the way to it, and what holds of its verdicts after an edit."""
