# yaml-language-server: $schema=tournament.schema.json
#
#   harness run tournament.yaml       everyone plays everyone; run it again and only what is new is played
#   harness compare tournament.yaml   is `bold` really better than `mine`?
#   harness tune tournament.yaml      search for the best values of the bot's options

game: order-chaos   # the starter bot's game; there are also tictactoe, gomoku, renju and ./yourgame.py
games: 20           # for each pairing; even, as each opening is played from both seats
time: {move: 1s}    # a late move loses the game

engines:
  - name: mine
    # @about_command@
    command: @command@
    protocol: line  # one process answers many moves; under argv, it is started for each
    options: {attack: 1, defence: 1, centre: 1}  # passed as --attack 1, and so on

  - name: bold      # the same bot with other weights
    command: @command@
    protocol: line
    options: {attack: 3, defence: 1, centre: 1}
    # sweep: {centre: [0, 2, 4]}  # would make this three entrants

  - name: search
    builtin: alphabeta
    options: {depth: 2}

  - builtin: random

compare:
  candidate: bold
  base: mine
  elo: [0, 20]      # it decides between "no gain" and "a gain of 20 Elo"

tune:
  engine: mine
  games: 2000
  options:          # [low, high]; whole numbers would make a whole-number option
    attack: [0.0, 4.0]
    defence: [0.0, 4.0]
    centre: [0.0, 4.0]
