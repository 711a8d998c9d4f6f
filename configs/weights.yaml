# Do weights that double with each piece beat the defaults? `harness compare` says; `harness run` plays all `games`.
game: order-chaos
games: 1000
engines:
  - name: doubling
    builtin: alphabeta
    options:
      depth: 4
      weights: {mixed: 0, empty: 1, one: 2, two: 4, three: 8, four: 16}
  - name: stock
    builtin: alphabeta
    options: {depth: 4}
