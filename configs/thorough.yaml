# For cheap trials and small gains.
budget: {trials: 300}
drafting: {seeds: 10}
ablation: {max: 12, seeds: 5}
final: {max_seeds: 100}
replay: {trials: 6}
