# yaml-language-server: $schema=tournament.schema.json
#
#   harness run tournament.yaml                   everyone plays everyone; a rerun plays only what is new
#   harness compare tournament.yaml --base HEAD   is `mine` better now than at your last git commit?
#   harness tune tournament.yaml --write          search for better weights, and keep them if they prove so
#   harness history results/tournament            every version that has played, on one scale

game: order-chaos   # the starter bot's game; there are also tictactoe, gomoku, renju and ./yourgame.py
games: 20           # for each pairing; even, as each opening is played from both seats
time: {move: 1s}    # a late move loses the game

defaults:           # for each engine but the bundled ones
  @program@
  protocol: line    # one process answers many moves; under argv, it is started for each
  options_file: weights.txt

engines:
  - name: mine

  - name: bold      # the same bot, which finds this value in weights.txt instead
    options: {attack: 3}
    # sweep: {centre: [0, 2, 4]}  # would make this three entrants

  - name: search
    builtin: alphabeta
    options: {depth: 2}

  - builtin: random

compare:
  candidate: bold   # without --base: is `bold` really better than `mine`?
  base: mine
  elo: [0, 20]      # it decides between "no gain" and "a gain of 20 Elo"

tune:
  engine: mine
  games: 2000
  options: [attack, defence, centre]   # or with limits, as in {attack: [0.0, 4.0]}
