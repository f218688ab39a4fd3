"""A model's manifest.toml. See docs/models.md."""
