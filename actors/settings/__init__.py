"""The owner of config.toml and the secrets file."""
