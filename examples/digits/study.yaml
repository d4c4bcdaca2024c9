title: Learning without weight transport
question: >
  Can a network whose backward pass never reads its forward weights classify handwritten digits
  better than plain feedback alignment does?
metric: {name: accuracy, goal: max, bounds: [0, 1]}
# worst_class is the accuracy on the hardest digit.
guards: [{name: worst_class, goal: max, tolerance: 0.02}]
rules:
  - The backward pass never reads the forward weights.
  - Each training image, counting altered copies, goes into at most 15 weight updates in all.
knobs:
  rate: {low: 0.01, high: 1.0, log: true}
  hidden: {low: 16, high: 256, type: int, log: true}
  activation: {choices: [tanh, relu]}
  feedback: {choices: [fixed, learned]}
  noise: {low: 0.0, high: 0.4}
limits: {seconds: 30, memory_mb: 1024}
