"""Ways in. They parse, ask an actor and render, and hold no rules."""
