# Node limits make these the same games on any machine.
game: {name: gomoku, size: 15, rule: freestyle}
games: 40
anchor: stock
engines:
  - name: stock
    builtin: alphabeta
    options: {nodes: 2000}
  - name: tuned
    builtin: alphabeta
    options: {preset: tuned, nodes: 2000}
  - builtin: mcts
    options: {nodes: 500}
