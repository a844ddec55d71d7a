#!/bin/sh
# Prints the lines of the given SQL files that deserve a closer look.
set -u

grep -Hni 'create index' "$@" | grep -vi 'concurrently'
grep -Hni 'foreign key' "$@" | grep -vi 'not valid'
grep -Hni 'drop column' "$@"
exit 0
