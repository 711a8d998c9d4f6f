// Fills the board from its corners inwards.

#include <stdio.h>
#include <stdlib.h>

static int remoteness(int cell) { return abs(cell / 6 * 2 - 5) * abs(cell % 6 * 2 - 5); }

int main(int argc, char **argv) {
    const char *cells = argv[argc - 1];
    int best = -1;
    for (int cell = 0; cell < 36; cell++) {
        if (cells[cell] == ' ' && (best < 0 || remoteness(cell) > remoteness(best))) best = cell;
    }
    printf("%c%02d\n", cells[36] == 'o' ? 'X' : 'O', best);
    return 0;
}
