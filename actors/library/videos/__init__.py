"""Reading one video in depth."""
