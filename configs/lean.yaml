# One model call an idea. Only a program that beats its parent is checked and inspected.
agents: {cycle: lean, repairs: 1}
