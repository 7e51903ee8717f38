"""The methods beside the default: those that ask a language model, and the baselines."""
