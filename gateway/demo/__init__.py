"""The offline demo: a small catalogue and history, all invented."""
