"""Language models: providers, the gate, chains, prompts, replies and the budget."""
