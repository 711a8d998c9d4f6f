# What is depth worth, and what are better weights worth?
game: order-chaos
games: 100
anchor: stock[depth=4]
engines:
  - name: stock
    builtin: alphabeta
    sweep: {depth: [2, 4, 6]}
  - name: tuned
    builtin: alphabeta
    options: {preset: tuned, depth: 4}
  - builtin: mcts
    options: {nodes: 2000}
