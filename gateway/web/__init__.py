"""The pages: Jinja templates, a stylesheet and a few ES modules, with no build step."""
