# InternAgent's budget: 15 ideas, 3 variants of each of the top 5, over 4 generations.
ideas: {pool: 15, variants: 3, generations: 4, top: 5}
# Enough for every component, with its tries and its tuning.
budget: {trials: 180}
