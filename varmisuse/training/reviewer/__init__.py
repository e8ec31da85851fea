"""Making a reviewer's folder."""
