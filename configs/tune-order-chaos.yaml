# `harness tune` on this gives the `tuned` preset of the Order and Chaos alphabeta.
game: order-chaos
time: {move: 10s}  # the clock must not cut a search short
engines:
  - name: stock
    builtin: alphabeta
    options: {depth: 4}
tune: {games: 14000, validation: 6000}
