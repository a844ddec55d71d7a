"""A diff in pure stages: files, lines, moves, rows, folds, words, markup."""
