"""Text features and the per-user ranker."""
