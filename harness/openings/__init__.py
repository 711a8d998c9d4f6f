"""Where openings come from: chance, files and the shipped books."""
