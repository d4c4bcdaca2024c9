# For trying a study out: few trials, so only a large gain can be confirmed.
budget: {trials: 12}
drafting: {seeds: 3}
ablation: {max: 2, seeds: 1}
final: {max_seeds: 5}
replay: {trials: 1}
