#!/bin/sh
# Lists the commits since the last tag.
set -eu

since=$(git describe --tags --abbrev=0)
git log --format='%h %s' "$since..HEAD"
