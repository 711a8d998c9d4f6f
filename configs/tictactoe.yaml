# A perfect player never loses, so the games start from the empty board: a random opening may be lost already.
game: tictactoe
games: 100
openings: none
engines:
  - builtin: minimax
  - builtin: mcts
    options: {nodes: 20}
  - builtin: random
