# Picks one of the legal moves by the referee's seed.
set -- $HARNESS_LEGAL
shift $((HARNESS_SEED % $#))
echo "$1"
