"""Questions about the code around one name, which both the reasons and the safety of edits need answered."""
