"""Stage scores: a model's opinion of an idea, a proposal, an experiment and a paper."""
