"""Connect Four for harness: `game: ./connect_four.py`. A move is a column, 0 to 6."""

from harness.games import Game, IllegalMove, MalformedMove, Outcome

WIDTH, HEIGHT = 7, 6
FOURS = [
    [(row + n * down) * WIDTH + column + n * right for n in range(4)]
    for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]
    for row in range(HEIGHT - 3 * down)
    for column in range(WIDTH)
    if 0 <= column + 3 * right < WIDTH
]


class ConnectFour(Game[str]):
    """A state is the cells, row by row from the top left: X, O or a dot."""

    seats = ("x", "o")
    max_plies = WIDTH * HEIGHT

    def start(self) -> str:
        return "." * WIDTH * HEIGHT

    def turn(self, state: str) -> int:
        return state.count("X") - state.count("O")

    def legal_moves(self, state: str) -> list[str]:
        return [] if self.outcome(state) else [str(n) for n in range(WIDTH) if state[n] == "."]

    def parse_move(self, state: str, text: str) -> str:
        if not text.isdecimal():
            raise MalformedMove("a move is a column's number")
        return text

    def play(self, state: str, move: str) -> str:
        if move not in self.legal_moves(state):
            raise IllegalMove(f"column {move} is full or off the board")
        cell = state[int(move) :: WIDTH].rindex(".") * WIDTH + int(move)
        return state[:cell] + "XO"[self.turn(state)] + state[cell + 1 :]

    def outcome(self, state: str) -> Outcome | None:
        if self.winning_cells(state):
            return Outcome(winner=1 - self.turn(state))
        return None if "." in state else Outcome(winner=None)

    def state_text(self, state: str) -> str:
        return state

    def rows(self, state: str) -> list[str]:
        return [state[n : n + WIDTH].replace(".", " ") for n in range(0, len(state), WIDTH)]

    def winning_cells(self, state: str) -> list[int]:
        won = ([a, b, c, d] for a, b, c, d in FOURS if "." != state[a] == state[b] == state[c] == state[d])
        return next(won, [])
